fn main() -> std::process::ExitCode {
    gcnpeep::cli::main()
}
