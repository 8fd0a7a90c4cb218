//! Rewrites that more than one pass makes, each as a plan and its application.

pub(crate) mod allocation;
pub(crate) mod arrays;
pub(crate) mod builtins;
pub(crate) mod bytes;
pub(crate) mod host_copies;
pub(crate) mod own_copies;
pub(crate) mod ownership;
pub(crate) mod per_use;
pub(crate) mod reducer;
pub(crate) mod triplets;
