//! Writes a view's visible list. Buckets that lie wholly in view seldom change, so their ids stay where they are, and
//! the rest are poured into the gaps between them.

use alloc::vec::Vec;

use crate::api::Id;
use crate::cull::{Bucket, Task, Visit};

/// The list is laid out anew once the ids that stay are fewer than this many quarters of those that could.
const LEAST_QUARTERS_KEPT: usize = 3;

fn is_steady(bucket: &Bucket) -> bool {
    bucket.task == Task::Boundary && bucket.open == 0 && bucket.result.len == bucket.result.proven
}

/// `list` is as the last call left it, and has room for `total`, which is the sum of the visits' lengths.
pub(super) fn store(list: &mut Vec<Id>, visits: &mut [Visit], total: usize) {
    let (mut kept, mut steady, mut end) = (0, 0, 0);
    for Visit { bucket, .. } in visits.iter_mut() {
        let (len, is_steady) = (bucket.result.len, is_steady(bucket));
        bucket.listed_at =
            bucket.listed_at.filter(|&start| is_steady && start >= end && start + len <= total);
        if let Some(start) = bucket.listed_at {
            (kept, end) = (kept + len, start + len);
        }
        steady += if is_steady { len } else { 0 };
    }
    list.resize(total, Id::default());
    let list = Id::as_words(list);

    if 4 * kept < LEAST_QUARTERS_KEPT * steady {
        let mut start = 0;
        for Visit { bucket, .. } in visits.iter_mut().filter(|visit| is_steady(&visit.bucket)) {
            let ids = &bucket.result.ids[..bucket.result.len];
            list[start..][..ids.len()].copy_from_slice(ids);
            (bucket.listed_at, start) = (Some(start), start + ids.len());
        }
    }

    let buckets = visits.iter().map(|visit| &visit.bucket);
    let mut taken = buckets.clone().filter_map(|bucket| Some((bucket.listed_at?, bucket.result.len)));
    // The gap being filled runs up to the next of the taken ranges.
    let (mut start, mut next) = (0, (0, 0));
    for bucket in buckets.filter(|bucket| bucket.listed_at.is_none()) {
        let mut ids = &bucket.result.ids[..bucket.result.len];
        while !ids.is_empty() {
            if start == next.0 {
                (start, next) = (start + next.1, taken.next().unwrap_or((total, 0)));
            }
            let fitting;
            (fitting, ids) = ids.split_at(ids.len().min(next.0 - start));
            list[start..][..fitting.len()].copy_from_slice(fitting);
            start += fitting.len();
        }
    }
}
