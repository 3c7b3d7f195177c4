//! Choosing the instruction set at run time.

use fearless_simd::Level;
use std::fmt;
use std::sync::OnceLock;

static BEST: OnceLock<InstructionSet> = OnceLock::new();

/// An instruction set that this processor has. All of them give the same results.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    name: &'static str,
    level: Level,
}

impl InstructionSet {
    /// The fastest one.
    pub fn best() -> Self {
        *BEST.get_or_init(|| Self::available()[0])
    }

    /// Makes this what [`best`](Self::best) gives, for benchmarks. False if `best` has been asked already.
    #[doc(hidden)]
    pub fn pass_for_best(self) -> bool {
        BEST.set(self).is_ok()
    }

    /// All that this processor has, fastest first. The last is `portable`.
    pub fn available() -> Vec<Self> {
        let detected = Level::new();
        let levels = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("AVX-512", detected.as_avx512().map(Level::Avx512)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("AVX2", detected.as_avx2().map(Level::Avx2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("SSE4.2", detected.as_sse4_2().map(Level::Sse4_2)),
            #[cfg(target_arch = "aarch64")]
            ("NEON", detected.as_neon().map(Level::Neon)),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            ("SIMD128", detected.as_wasm_simd128().map(Level::WasmSimd128)),
            ("portable", Some(if detected.is_fallback() { detected } else { Level::baseline() })),
        ];
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }

    /// Its name, such as `AVX2`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The token for `fearless_simd::dispatch!`, shared with this toolkit's other crates.
    #[doc(hidden)]
    #[inline]
    pub fn level(self) -> Level {
        self.level
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
