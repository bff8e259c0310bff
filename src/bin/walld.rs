fn main() -> std::process::ExitCode {
    walld::cli::walld::main()
}
