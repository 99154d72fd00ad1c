use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(ulpcmp_cli::main(std::env::args_os()) as u8)
}
