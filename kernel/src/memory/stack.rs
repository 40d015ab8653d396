//! A growable array of fixed-width records in a [`Block`].

use core::marker::PhantomData;

use bytemuck::Pod;

use super::{Block, Full, Workspace};

#[derive(Debug)]
pub(crate) struct Stack<T> {
    block: Block,
    len: usize,
    record: PhantomData<T>,
}

impl<T> Default for Stack<T> {
    fn default() -> Self {
        Self { block: Block::default(), len: 0, record: PhantomData }
    }
}

impl<T: Pod> Stack<T> {
    /// A record never straddles two pages.
    const SIZE: usize = {
        assert!(size_of::<T>().is_power_of_two() && size_of::<T>() <= 64);
        size_of::<T>()
    };

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn get(&self, workspace: &Workspace, index: usize) -> T {
        debug_assert!(index < self.len);
        workspace.read(self.block.address(workspace, index * Self::SIZE))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn set(&self, workspace: &mut Workspace, index: usize, value: T) {
        debug_assert!(index < self.len);
        workspace.write(self.block.address(workspace, index * Self::SIZE), value);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn last(&self, workspace: &Workspace) -> Option<T> {
        self.len.checked_sub(1).map(|index| self.get(workspace, index))
    }

    /// The length always fits 32 bits, so records may hold it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn push(&mut self, workspace: &mut Workspace, value: T) -> Result<(), Full> {
        if self.len == u32::MAX as usize {
            return Err(Full);
        }
        self.block.reserve(workspace, (self.len + 1) * Self::SIZE)?;
        self.len += 1;
        self.set(workspace, self.len - 1, value);
        Ok(())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn pop(&mut self, workspace: &mut Workspace) -> Option<T> {
        let last = self.last(workspace)?;
        self.truncate(workspace, self.len - 1);
        Some(last)
    }

    /// Keeps a spare page, so that a stack whose length hovers at a page's edge does not churn.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn truncate(&mut self, workspace: &mut Workspace, len: usize) {
        self.len = self.len.min(len);
        let kept = self.len * Self::SIZE + workspace.page_len();
        if self.block.capacity(workspace) >= kept + workspace.page_len() {
            self.block.shrink(workspace, kept);
        }
    }

    #[inline]
    pub fn swap(&self, workspace: &mut Workspace, a: usize, b: usize) {
        let (first, second) = (self.get(workspace, a), self.get(workspace, b));
        self.set(workspace, a, second);
        self.set(workspace, b, first);
    }

    #[inline]
    pub fn reverse_from(&self, workspace: &mut Workspace, start: usize) {
        for offset in 0..(self.len - start) / 2 {
            self.swap(workspace, start + offset, self.len - 1 - offset);
        }
    }

    /// New records are arbitrary.
    #[cfg(feature = "threads")]
    pub fn set_len(&mut self, workspace: &mut Workspace, len: usize) -> Result<(), Full> {
        self.block.reserve(workspace, len * Self::SIZE).map(|()| self.len = len)
    }

    #[cfg(feature = "threads")]
    pub fn block(&self) -> &Block {
        &self.block
    }

    /// The same bytes as records of another type, at no cost in memory.
    pub fn cast<U: Pod>(self) -> Stack<U> {
        const { assert!(size_of::<T>() == size_of::<U>()) };
        Stack { block: self.block, len: self.len, record: PhantomData }
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.len = 0;
        self.block.release(workspace);
    }
}
