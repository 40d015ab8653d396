//! A vector whose growth is charged, and may fail.

use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};
use core::{fmt, slice};

use super::{Budget, Fallible, GiveUp};

/// A slice whose memory is charged to a [`Budget`].
pub struct List<T> {
    items: Vec<T>,
    budget: Budget,
}

/// Charges for a larger block, and returns how many items it holds.
#[cold]
fn charge_growth(budget: &Budget, capacity: usize, needed: usize, item: usize) -> Fallible<usize> {
    let generous = needed.max(capacity + capacity / 2).max(4);
    let charge = |items: usize| budget.charge(items.checked_mul(item).ok_or(GiveUp::Memory)?).map(|()| items);
    charge(generous).or_else(|_| charge(needed.max(capacity + capacity / 16)))
}

impl<T> List<T> {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { items: Vec::new(), budget: budget.clone() }
    }

    pub(crate) fn collect(budget: &Budget, items: impl IntoIterator<Item = T>) -> Fallible<Self> {
        let mut list = Self::new(budget);
        list.extend(items).map(|()| list)
    }

    pub(crate) fn budget(&self) -> &Budget {
        &self.budget
    }

    #[inline]
    pub(crate) fn reserve(&mut self, more: usize) -> Fallible<()> {
        if more <= self.items.capacity() - self.items.len() { Ok(()) } else { self.grow(more) }
    }

    #[cold]
    fn grow(&mut self, more: usize) -> Fallible<()> {
        let (len, old) = (self.items.len(), self.items.capacity());
        // Both blocks exist while the items move.
        let new = charge_growth(&self.budget, old, len.saturating_add(more), size_of::<T>())?;
        let grown = self.items.try_reserve_exact(new - len);
        self.budget.refund(if grown.is_ok() { old } else { new } * size_of::<T>());
        grown.map_err(|_| GiveUp::Memory)
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T) -> Fallible<()> {
        self.reserve(1)?;
        self.items.push(item);
        Ok(())
    }

    pub(crate) fn insert(&mut self, index: usize, item: T) -> Fallible<()> {
        self.reserve(1).map(|()| self.items.insert(index, item))
    }

    pub(crate) fn extend(&mut self, items: impl IntoIterator<Item = T>) -> Fallible<()> {
        let mut items = items.into_iter();
        self.reserve(items.size_hint().0)?;
        items.try_for_each(|item| self.push(item))
    }

    pub(crate) fn pop(&mut self) -> Option<T> {
        self.items.pop()
    }

    pub(crate) fn remove(&mut self, index: usize) -> T {
        self.items.remove(index)
    }

    pub(crate) fn swap_remove(&mut self, index: usize) -> T {
        self.items.swap_remove(index)
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.items.truncate(len);
    }

    pub(crate) fn clear(&mut self) {
        self.items.clear();
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        self.items.retain(keep);
    }

    /// Leaves an empty list in its place.
    pub(crate) fn take(&mut self) -> Self {
        Self { items: core::mem::take(&mut self.items), budget: self.budget.clone() }
    }

    pub(crate) fn dedup(&mut self)
    where
        T: PartialEq,
    {
        self.items.dedup();
    }
}

impl<T: Clone> List<T> {
    pub(crate) fn of(budget: &Budget, items: &[T]) -> Fallible<Self> {
        let mut list = Self::new(budget);
        list.append(items).map(|()| list)
    }

    pub(crate) fn filled(budget: &Budget, len: usize, item: T) -> Fallible<Self> {
        let mut list = Self::new(budget);
        list.resize(len, item).map(|()| list)
    }

    pub(crate) fn copy(&self) -> Fallible<Self> {
        Self::of(&self.budget, self)
    }

    pub(crate) fn append(&mut self, items: &[T]) -> Fallible<()> {
        self.reserve(items.len()).map(|()| self.items.extend_from_slice(items))
    }

    pub(crate) fn resize(&mut self, len: usize, item: T) -> Fallible<()> {
        self.reserve(len.saturating_sub(self.len())).map(|()| self.items.resize(len, item))
    }
}

impl<T> Drop for List<T> {
    fn drop(&mut self) {
        self.budget.refund(self.items.capacity() * size_of::<T>());
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for List<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

impl<'a, T> IntoIterator for &'a List<T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.iter()
    }
}

impl<T: fmt::Debug> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.items.fmt(f)
    }
}
