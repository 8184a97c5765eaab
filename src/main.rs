use mimalloc::MiMalloc;

/// Reading and proving make and drop millions of small values, which the system's allocator takes much longer over.
#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// The allocator reserves a gigabyte at a time, and Linux would count that against a worker's limit if it could be
/// written. The first is reserved before `main`.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static COMMIT_ON_DEMAND: extern "C" fn() = {
    extern "C" fn set() {
        // SAFETY: there is no other thread yet.
        unsafe { mimalloc::sys::mi_option_set(mimalloc::sys::mi_option_arena_eager_commit, 0) };
    }
    set
};

fn main() -> std::process::ExitCode {
    refines::main()
}
