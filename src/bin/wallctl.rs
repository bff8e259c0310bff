fn main() -> std::process::ExitCode {
    walld::cli::wallctl::main()
}
