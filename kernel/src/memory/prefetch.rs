//! A hint to the processor's cache.

/// WebAssembly has no such hint, so there it is a load. Those overlap only if they come close together.
const PREFETCH_WAITS: bool = cfg!(target_arch = "wasm32");

/// Starts to fetch `bytes[at]`. It has no effect that a program can observe.
#[inline(always)]
pub(super) fn prefetch(bytes: &[u8], at: usize) {
    hint(bytes.as_ptr().wrapping_add(at));
    if PREFETCH_WAITS {
        core::hint::black_box(bytes.get(at).copied());
    }
}

#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn hint(address: *const u8) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    // SAFETY: SSE is enabled, and a prefetch neither reads nor faults, whatever the address.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: every AArch64 processor has `prfm`, which changes no register or memory and never faults.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// Like [`hint`], and takes the line from other processors' caches. An atomic write would otherwise wait for that.
#[cfg(feature = "threads")]
#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn hint_to_write(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: `prefetchw` changes no register or memory and never faults. Processors that lack it pass over it.
    unsafe {
        core::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(target_arch = "x86_64"))]
    hint(address);
}
