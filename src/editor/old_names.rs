//! Bridges for callers that still use the editor's earlier interface.

use super::recovery::Recovery;

// This counts as used until the app calls it.
const _: () = {
    _ = Recovery::poll;
};
