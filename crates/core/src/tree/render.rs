//! A tree as the contract's JSON.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::available_actions;
use crate::model::Node;
use crate::refs::Issued;

#[derive(Clone, Copy)]
pub struct Rendered<'a> {
    pub node: &'a Node,
    pub refs: &'a Issued,
    pub with_bounds: bool,
}

impl Serialize for Rendered<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Node { element, children, folded, truncated } = self.node;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("role", &element.role)?;
        let value = element.value_text().unwrap_or_default();
        for (key, text) in [("name", element.name.as_str()), ("value", value), ("description", &element.description)] {
            if !text.is_empty() {
                map.serialize_entry(key, text)?;
            }
        }
        if let Some(ref_id) = self.refs.get(&element.address) {
            map.serialize_entry("ref_id", &ref_id)?;
        }
        if let Some(native_id) = &element.native_id {
            map.serialize_entry("native_id", native_id)?;
        }
        for (key, list) in [("states", element.state_names()), ("available_actions", available_actions(element))] {
            if !list.is_empty() {
                map.serialize_entry(key, &list)?;
            }
        }
        if let Some(bounds) = element.bounds.known().filter(|_| self.with_bounds) {
            map.serialize_entry("bounds", &bounds)?;
        }
        if let Some(table) = element.table {
            map.serialize_entry("row_count", &table.row_count)?;
            map.serialize_entry("column_count", &table.column_count)?;
        }
        if *folded {
            map.serialize_entry("children_count", &element.child_count)?;
        }
        for (key, holds) in [
            ("value_truncated", element.value_truncated),
            ("visible_cells_only", element.table.is_some_and(|table| table.visible_cells_only)),
            ("subtree_truncated", *truncated),
        ] {
            if holds {
                map.serialize_entry(key, &true)?;
            }
        }
        if !children.is_empty() {
            map.serialize_entry("children", &children.iter().map(|node| Self { node, ..*self }).collect::<Vec<_>>())?;
        }
        map.end()
    }
}
