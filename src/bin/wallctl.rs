//! The program that controls the daemon. Its code is in the library, so that tests can reach its command line.

fn main() -> std::process::ExitCode {
    walld::cli::wallctl::main()
}
