fn main() -> std::process::ExitCode {
    derrick::main()
}
