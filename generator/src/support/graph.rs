//! Follows implications between names.

use std::collections::BTreeSet;

/// The nodes of `start`, and all nodes that `next` leads to from there, directly or not. The edges
/// may form a cycle.
pub fn reachable<T: Ord, Next: IntoIterator<Item = T>>(
    start: impl IntoIterator<Item = T>,
    next: impl Fn(&T) -> Next,
) -> BTreeSet<T> {
    let mut found = BTreeSet::new();
    let mut waiting: Vec<T> = start.into_iter().collect();
    while let Some(node) = waiting.pop() {
        if !found.contains(&node) {
            waiting.extend(next(&node));
            found.insert(node);
        }
    }
    found
}
