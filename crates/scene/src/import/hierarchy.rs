//! Parents, and the orders in which layers are placed and drawn.

use walld_format::scene::Object;

use super::Importer;
use crate::Field;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Pending,
    OnPath,
    Placed,
}

impl Importer {
    pub(super) fn arrange(&mut self, objects: &[Object]) {
        objects.iter().enumerate().for_each(|(index, object)| self.find_parent(index, object));
        self.order_parents_first();

        let is_sorted = self.setting("customsortorder") && !self.setting("transparentsorting");
        let scene = &mut self.scene;
        let rank = |index: usize| scene.authored.numbers(scene.layers[index].slot(Field::SortOrder))[0];
        let mut order: Vec<_> = (0..scene.layers.len()).collect();
        if is_sorted {
            order.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
        }
        scene.draw_order = order;
    }

    pub(super) fn find_parent(&mut self, index: usize, object: &Object) {
        let layer = &mut self.scene.layers[index];
        layer.parent = object.parent.and_then(|id| self.layer_ids.get(&id).copied());
        if let (Some(id), None) = (object.parent, layer.parent) {
            self.gaps.add(format!("objects/{} has the parent {id}, which does not exist", layer.id));
        }
    }

    /// Cuts any cycle of parents where it closes.
    pub(super) fn order_parents_first(&mut self) {
        self.scene.parents_first.clear();
        let layers = &mut self.scene.layers;
        let mut visits = vec![Visit::Pending; layers.len()];
        let mut path = Vec::new();
        for start in 0..layers.len() {
            let mut next = Some(start);
            while let Some(index) = next.filter(|&index| visits[index] == Visit::Pending) {
                visits[index] = Visit::OnPath;
                path.push(index);
                if layers[index].parent.take_if(|parent| visits[*parent] == Visit::OnPath).is_some() {
                    self.gaps.add(format!("objects/{} is its own ancestor", layers[index].id));
                }
                next = layers[index].parent;
            }
            for index in path.drain(..).rev() {
                visits[index] = Visit::Placed;
                self.scene.parents_first.push(index);
            }
        }
    }
}
