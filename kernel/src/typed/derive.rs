//! The macro that implements [`Pack`], and what its expansion needs.

use core::marker::PhantomData;

use super::Pack;

/// Implements [`Pack`](crate::typed::Pack) for structs and enums, given the names of their fields and variants.
///
/// The types stay where they are defined. Leaving out a field or a variant is a compile error, so nothing can be lost.
/// An enum takes as few bits as tell its variants apart, and then the fields of the one that it is.
///
/// ```
/// use gimlet_kernel::typed::{Pack, pack};
///
/// struct Id(u8);
/// enum Phase { Idle, Asking(Id), Holding { by: Id, ticks: u16 } }
/// struct Ring<const N: usize> { nodes: [Phase; N], token: Option<Id> }
///
/// pack! {
///     struct Id(number)
///     enum Phase { Idle, Asking(id), Holding { by, ticks } }
///     impl[const N: usize] struct Ring<N> { nodes, token }
/// }
/// assert_eq!(Ring::<3>::MAX_BITS, 3 * (2 + 8 + 16) + 1 + 8);
/// ```
///
/// ```compile_fail
/// struct Lock { is_held: bool, waiting: u8 }
/// gimlet_kernel::typed::pack!(struct Lock { is_held });
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __pack {
    () => {};
    (; $($rest:tt)*) => {
        $crate::typed::pack!($($rest)*);
    };
    (impl[$($generics:tt)*] $kind:ident $name:ident<$($argument:tt),*> $body:tt $($rest:tt)*) => {
        $crate::typed::pack!(@$kind [$($generics)*] [$name<$($argument),*>] $body);
        $crate::typed::pack!($($rest)*);
    };
    ($kind:ident $name:ident $body:tt $($rest:tt)*) => {
        $crate::typed::pack!(@$kind [] [$name] $body);
        $crate::typed::pack!($($rest)*);
    };
    (@struct $generics:tt $type:tt { $($field:ident),* $(,)? }) => {
        $crate::typed::pack!(@variants $generics $type Only [Self { $($field),* }] [$($field)*]);
    };
    (@struct $generics:tt $type:tt ( $($field:ident),* $(,)? )) => {
        $crate::typed::pack!(@variants $generics $type Only [Self($($field),*)] [$($field)*]);
    };
    (@enum $generics:tt $type:tt {
        $($variant:ident $(($($item:ident),* $(,)?))? $({ $($field:ident),* $(,)? })?),+ $(,)?
    }) => {
        $crate::typed::pack!(@variants $generics $type $(
            $variant [Self::$variant $(($($item),*))? $({ $($field),* })?] [$($($item)*)? $($($field)*)?]
        )+);
    };
    // Each variant comes with its shape, which serves as a pattern and as an expression, and the fields in it.
    (@variants [$($generics:tt)*] [$($type:tt)*] $($variant:ident [$($shape:tt)*] [$($field:ident)*])+) => {
        #[allow(unreachable_patterns, unused_variables, non_camel_case_types, clippy::all)]
        const _: () = {
            enum __Tag { $($variant),+ }
            const __LAST: u64 = [$(__Tag::$variant),+].len() as u64 - 1;
            const __TAG_BITS: u32 = u64::BITS - __LAST.leading_zeros();

            impl<$($generics)*> $crate::typed::Pack for $($type)* {
                const MAX_BITS: usize = $crate::typed::pack!(@layout $([$($shape)*] [$($field)*])+).max_bits;
                const IS_LOSSLESS: bool = $crate::typed::pack!(@layout $([$($shape)*] [$($field)*])+).is_lossless;

                #[inline(always)]
                fn pack(&self, to: &mut $crate::typed::Writer) {
                    to.put(match self { $($($shape)* => __Tag::$variant as u64,)+ }, __TAG_BITS);
                    match self { $($($shape)* => { $($crate::typed::Pack::pack($field, to);)* })+ }
                }

                #[inline(always)]
                fn unpack(from: &mut $crate::typed::Reader) -> Self {
                    let tag = from.take(__TAG_BITS);
                    $(if tag == __Tag::$variant as u64 || __Tag::$variant as u64 == __LAST {
                        $(let $field = $crate::typed::Pack::unpack(from);)*
                        return $($shape)*;
                    })+
                    ::core::unreachable!()
                }
            }
        };
    };
    (@layout $([$($shape:tt)*] [$($field:ident)*])+) => {
        $crate::typed::derive::Layout::EMPTY
            $(.or_variant(|value: &Self| match value {
                $($shape)* => ::core::option::Option::Some($crate::typed::derive::Fields::NONE$(.and($field))*),
                _ => ::core::option::Option::None,
            }))+
            .tagged(__TAG_BITS)
    };
}

/// The types of some fields, as nested pairs. It lets the macro learn them from their names alone.
pub struct Fields<T>(PhantomData<T>);

impl Fields<()> {
    pub const NONE: Self = Self(PhantomData);
}

impl<T> Fields<T> {
    pub fn and<U>(self, _: &U) -> Fields<(T, U)> {
        Fields(PhantomData)
    }
}

/// The constants of [`Pack`], for some variants.
pub struct Layout {
    pub max_bits: usize,
    pub is_lossless: bool,
}

impl Layout {
    pub const EMPTY: Self = Self { max_bits: 0, is_lossless: true };

    pub const fn or_variant<S, T: Pack>(self, _: fn(&S) -> Option<Fields<T>>) -> Self {
        let max_bits = if T::MAX_BITS > self.max_bits { T::MAX_BITS } else { self.max_bits };
        Self { max_bits, is_lossless: self.is_lossless && T::IS_LOSSLESS }
    }

    pub const fn tagged(self, bits: u32) -> Self {
        Self { max_bits: self.max_bits.saturating_add(bits as usize), ..self }
    }
}
