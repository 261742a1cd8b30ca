//! Sorts the items of a sum by sign, by the stage at which each may be added, and into rows.

use rustc_hash::FxHashMap;

use super::webs::Web;
use crate::algebra::{Item, Pair, Sum, Term, Terms};

#[derive(Clone, Copy, PartialEq)]
pub struct Product {
    pub column: usize,
    pub factors: Pair,
    /// How many of the partial sums must be complete before it is added.
    pub stage: usize,
}

/// What is added with one sign.
#[derive(Default)]
pub struct Addends {
    /// Whole, or in the top column only their low words.
    pub products: Vec<Product>,
    /// High words whose low words are no part of the sum.
    pub high_words: Vec<Product>,
    pub words: Vec<StagedWord>,
}

impl Addends {
    /// One of each of the products that count twice, as most of a square's do. It is shorter to
    /// add those up and then double the total.
    pub fn take_doubled(&mut self) -> Addends {
        let runs = || self.products.chunk_by(|one, other| one == other);
        let is_doubled = |run: &&[Product]| run.len() == 2 && run[0].stage == 0;
        let products: Vec<Product> = runs().filter(is_doubled).map(|run| run[0]).collect();
        if products.len() < 2 {
            return Addends::default();
        }
        self.products = runs().filter(|run| !is_doubled(run)).flatten().copied().collect();
        Addends { products, ..Addends::default() }
    }
}

#[derive(Clone, Copy)]
pub struct StagedWord {
    pub column: usize,
    pub word: Term,
    pub stage: usize,
}

/// The items of a web, as those that are added and those that are subtracted.
pub fn addends(web: &Web, terms: &mut Terms) -> [Addends; 2] {
    // An item waits only for the partial sums that reach its column and do without it.
    let stage = |column: usize, item: Item| {
        let lacks_it = |sum: &Sum| {
            sum.columns.get(column).is_some_and(|items| items.iter().all(|&(it, _)| it != item))
        };
        web.partial_sums.iter().rposition(lacks_it).map_or(0, |last| last + 1)
    };
    let mut both = [Addends::default(), Addends::default()];
    let mut below = FxHashMap::default();
    for (column, items) in web.sum.columns.iter().enumerate() {
        let mut lows = FxHashMap::default();
        for &(item, mut times) in items {
            let stage = stage(column, item);
            match item {
                Item::Low(a, b) => drop(lows.insert([a, b], times)),
                Item::High(a, b) => times -= below.get(&[a, b]).unwrap_or(&0),
                Item::Word(_) | Item::Constant(_) => {}
            }
            let addends = &mut both[usize::from(times < 0)];
            for _ in 0..times.abs() {
                match item {
                    Item::Low(a, b) => {
                        addends.products.push(Product { column, factors: [a, b], stage })
                    }
                    Item::High(a, b) => {
                        addends.high_words.push(Product { column, factors: [a, b], stage })
                    }
                    Item::Word(word) => addends.words.push(StagedWord { column, word, stage }),
                    Item::Constant(bits) => {
                        addends.words.push(StagedWord {
                            column,
                            word: terms.constant(bits),
                            stage,
                        });
                    }
                }
            }
        }
        below = lows;
    }
    both
}

/// The products in rows, each with one factor in common and its columns rising, the earliest first.
pub fn rows(mut products: Vec<Product>, is_constant: impl Fn(Term) -> bool) -> Vec<Vec<Product>> {
    products.sort_by_key(|product| (product.column, product.stage));
    let mut rows = Vec::new();
    while let Some(&Product { factors, .. }) = products.first() {
        let row_of = |shared: Term| {
            let mut row: Vec<usize> = Vec::new();
            for (index, product) in products.iter().enumerate() {
                let is_taken = row.iter().any(|&other| products[other].column == product.column);
                row.extend((product.factors.contains(&shared) && !is_taken).then_some(index));
            }
            row
        };
        // Of two rows of one length, that of the newer factor: the other would have to wait for it.
        let options = factors.map(|shared| (row_of(shared), shared));
        let best = options
            .into_iter()
            .max_by_key(|(row, shared)| (row.len(), !is_constant(*shared), *shared));
        let (indices, _) = best.expect("a product has two factors");
        let mut row: Vec<Product> =
            indices.into_iter().rev().map(|it| products.remove(it)).collect();
        row.sort_by_key(|product| product.column);
        rows.push(row);
    }
    rows
}
