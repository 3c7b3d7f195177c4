//! The `ludo` command. The Python package has it too, through the same library.

/// burn allocates a tensor for every operation, and the system allocator hands large ones back to the kernel each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    ludo_cli::main(std::env::args_os()).into()
}
