use crate::model::Node;

/// A tree laid out in document order, for passes that look up and sideways.
pub struct Outline<'a> {
    pub rows: Vec<Row<'a>>,
}

pub struct Row<'a> {
    pub node: &'a Node,
    pub parent: Option<usize>,
    /// The index just past the node's last descendant.
    pub end: usize,
}

impl<'a> Outline<'a> {
    pub fn of(root: &'a Node) -> Self {
        let mut outline = Self { rows: Vec::new() };
        outline.add(root, None);
        outline
    }

    fn add(&mut self, node: &'a Node, parent: Option<usize>) {
        let index = self.rows.len();
        self.rows.push(Row { node, parent, end: 0 });
        for child in &node.children {
            self.add(child, Some(index));
        }
        self.rows[index].end = self.rows.len();
    }

    /// The indices of the row's ancestors, nearest first.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.rows[index].parent, |parent| self.rows[*parent].parent)
    }
}
