//! How a value becomes bits, and the standard types' ways of doing so.

use super::{Reader, Writer};

/// A type that can be part of a state. [`pack!`](crate::typed::pack) implements it for a struct or an enum.
///
/// It is implemented for integers, floats, `bool`, `char`, tuples, arrays, `Option` and `Result`, and with the feature
/// `alloc` for `Box`, `String`, `Vec`, `VecDeque`, `BTreeSet` and `BTreeMap`. The bits are the same on every target.
///
/// Implement it by hand to save bits, or for a type with a field that has no implementation. Every state that contains
/// such a type is unpacked again and compared with `==`, and if it differs the check is inconclusive: an encoding that
/// loses something costs an answer, but never gives a wrong one.
///
/// ```
/// use gimlet_kernel::typed::{Pack, Reader, Writer};
///
/// /// From 0 to 7.
/// #[derive(PartialEq)]
/// struct Floor(u8);
///
/// impl Pack for Floor {
///     const MAX_BITS: usize = 3;
///
///     fn pack(&self, to: &mut Writer) {
///         to.put(self.0.into(), 3);
///     }
///
///     fn unpack(from: &mut Reader) -> Self {
///         Self(from.take(3) as u8)
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(note = "use `gimlet_kernel::typed::pack!` on a struct or an enum of your own")]
pub trait Pack: Sized {
    /// No value takes more bits. By default there is no such number, and
    /// [`Checker::max_state_bytes`](super::Checker::max_state_bytes) sets the limit.
    const MAX_BITS: usize = usize::MAX;

    /// Whether unpacking is known to undo packing, so that it need not be checked. Only this crate may say so.
    #[doc(hidden)]
    const IS_LOSSLESS: bool = false;

    /// Writes the value.
    fn pack(&self, to: &mut Writer);

    /// Reads what [`Self::pack`] wrote.
    fn unpack(from: &mut Reader) -> Self;
}

/// Types that are a number of so many bits.
macro_rules! words {
    ($($type:ty: $bits:expr, $to_word:expr, $from_word:expr;)*) => {$(
        impl Pack for $type {
            const MAX_BITS: usize = $bits as usize;
            const IS_LOSSLESS: bool = true;

            #[cfg_attr(not(target_os = "none"), inline(always))]
            fn pack(&self, to: &mut Writer) {
                to.put($to_word(*self), $bits);
            }

            #[inline(always)]
            fn unpack(from: &mut Reader) -> Self {
                $from_word(from.take($bits))
            }
        }
    )*};
    ($($type:ty: $bits:expr),*) => {
        words! { $($type: $bits, |value| value as u64, |word| word as $type;)* }
    };
}

words!(u8: 8, u16: 16, u32: 32, u64: 64, usize: 64, i8: 8, i16: 16, i32: 32, i64: 64, isize: 64);
words! {
    bool: 1, u64::from, |word| word != 0;
    char: 21, u64::from, |word| char::from_u32(word as u32).unwrap_or_default();
    f32: 32, |value: f32| value.to_bits().into(), |word| f32::from_bits(word as u32);
    f64: 64, f64::to_bits, f64::from_bits;
}

macro_rules! double_words {
    ($($type:ty),*) => {$(
        impl Pack for $type {
            const MAX_BITS: usize = 128;
            const IS_LOSSLESS: bool = true;

            #[cfg_attr(not(target_os = "none"), inline(always))]
            fn pack(&self, to: &mut Writer) {
                (*self as u64, (*self >> 64) as u64).pack(to);
            }

            #[inline(always)]
            fn unpack(from: &mut Reader) -> Self {
                Self::from(from.take(64)) | Self::from(from.take(64)) << 64
            }
        }
    )*};
}

double_words!(u128, i128);

/// The tuple of these, and every shorter one.
macro_rules! tuples {
    ($($type:ident $value:ident),*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "for the empty tuple")]
        impl<$($type: Pack),*> Pack for ($($type,)*) {
            const MAX_BITS: usize = 0usize$(.saturating_add($type::MAX_BITS))*;
            const IS_LOSSLESS: bool = true $(&& $type::IS_LOSSLESS)*;

            #[cfg_attr(not(target_os = "none"), inline(always))]
            fn pack(&self, to: &mut Writer) {
                let ($($value,)*) = self;
                $($value.pack(to);)*
            }

            #[inline(always)]
            fn unpack(from: &mut Reader) -> Self {
                ($($type::unpack(from),)*)
            }
        }
        tuples!(@shorter $($type $value),*);
    };
    (@shorter) => {};
    (@shorter $first_type:ident $first:ident $(, $type:ident $value:ident)*) => {
        tuples!($($type $value),*);
    };
}

tuples!(A a, B b, C c, D d, E e, F f, G g, H h);

impl<T: Pack, const N: usize> Pack for [T; N] {
    const MAX_BITS: usize = T::MAX_BITS.saturating_mul(N);
    const IS_LOSSLESS: bool = T::IS_LOSSLESS;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn pack(&self, to: &mut Writer) {
        for item in self {
            item.pack(to);
        }
    }

    #[inline(always)]
    fn unpack(from: &mut Reader) -> Self {
        core::array::from_fn(|_| T::unpack(from))
    }
}

super::pack! {
    impl[T: Pack] enum Option<T> { None, Some(value) }
    impl[T: Pack, E: Pack] enum Result<T, E> { Ok(value), Err(error) }
}

#[cfg(feature = "alloc")]
mod collections {
    use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
    use alloc::{boxed::Box, string::String, vec::Vec};

    use super::{Pack, Reader, Writer};

    /// Each item follows a one, and a zero ends them.
    macro_rules! sequences {
        ($([$($generics:tt)*] $type:ty: $items:ident, ($($part:ident: $part_type:ty),*);)*) => {$(
            #[allow(unused_parens, reason = "for an item of one part")]
            impl<$($generics)*> Pack for $type {
                const IS_LOSSLESS: bool = true $(&& <$part_type>::IS_LOSSLESS)*;

                #[inline]
                fn pack(&self, to: &mut Writer) {
                    for ($($part),*) in self.$items() {
                        to.put(1, 1);
                        $($part.pack(to);)*
                    }
                    to.put(0, 1);
                }

                #[inline]
                fn unpack(from: &mut Reader) -> Self {
                    core::iter::from_fn(|| bool::unpack(from).then(|| ($(<$part_type>::unpack(from)),*))).collect()
                }
            }
        )*};
    }

    sequences! {
        [] String: chars, (character: char);
        [T: Pack] Vec<T>: iter, (item: T);
        [T: Pack] VecDeque<T>: iter, (item: T);
        [T: Pack + Ord] BTreeSet<T>: iter, (item: T);
        [K: Pack + Ord, V: Pack] BTreeMap<K, V>: iter, (key: K, value: V);
    }

    impl<T: Pack> Pack for Box<T> {
        const MAX_BITS: usize = T::MAX_BITS;
        const IS_LOSSLESS: bool = T::IS_LOSSLESS;

        fn pack(&self, to: &mut Writer) {
            T::pack(self, to);
        }

        fn unpack(from: &mut Reader) -> Self {
            Self::new(T::unpack(from))
        }
    }
}
