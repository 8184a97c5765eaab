fn main() -> std::process::ExitCode {
    refines::main()
}
