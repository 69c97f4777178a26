fn main() -> std::process::ExitCode {
    polc::cli::main(std::env::args_os())
}
