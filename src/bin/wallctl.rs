fn main() -> std::process::ExitCode {
    walld::control::wallctl_main()
}
