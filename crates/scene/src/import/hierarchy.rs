//! Resolves the parents of layers, and the orders in which layers are updated and drawn.

use walld_format::scene::Object;

use super::Importer;
use crate::scene::LayerField;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Pending,
    /// The layer is on the path of ancestors that is being walked.
    OnPath,
    Done,
}

impl Importer {
    pub fn build_hierarchy(&mut self, objects: &[Object]) {
        for (layer, object) in objects.iter().enumerate() {
            self.resolve_parent(layer, object);
        }
        self.order_parents_first();

        let mut draw_order: Vec<_> = (0..self.scene.layers.len()).collect();
        if self.is_setting_on("customsortorder") && !self.is_setting_on("transparentsorting") {
            let scene = &self.scene;
            let sort_key = |layer: usize| scene.authored.numbers(scene.layers[layer].slot(LayerField::SortOrder))[0];
            draw_order.sort_by(|&a, &b| sort_key(a).total_cmp(&sort_key(b)));
        }
        self.scene.draw_order = draw_order;
    }

    pub fn resolve_parent(&mut self, layer_index: usize, object: &Object) {
        let parent = object.parent.and_then(|id| self.layers_by_id.get(&id).copied());
        // Wallpaper Engine looks for the attachment while it loads the child, and so only on a parent that came before.
        let earlier_parent = parent.filter(|&parent| parent < layer_index || self.scene.revision > 0);
        let attachment = earlier_parent
            .zip(object.text("attachment"))
            .and_then(|(parent, name)| self.scene.find_attachment(parent, name));
        self.scene.layers[layer_index].parent = parent;
        self.scene.layers[layer_index].attachment = attachment;
        if let Some(id) = object.parent
            && parent.is_none()
        {
            self.hints.add_about_layer(layer_index, "parent", format!("its parent is {id}, but no object has that id"));
        }
    }

    /// Fills `Scene::parents_first`, and cuts any cycle of parents where it closes.
    ///
    /// This does not recurse, since a chain of parents may be as long as the list of layers.
    pub fn order_parents_first(&mut self) {
        self.scene.parents_first.clear();
        let layers = &mut self.scene.layers;
        let mut visits = vec![Visit::Pending; layers.len()];
        let mut path = Vec::new();
        for first_layer in 0..layers.len() {
            let mut next = Some(first_layer);
            while let Some(layer) = next
                && visits[layer] == Visit::Pending
            {
                visits[layer] = Visit::OnPath;
                path.push(layer);
                if layers[layer].parent.is_some_and(|parent| visits[parent] == Visit::OnPath) {
                    layers[layer].parent = None;
                    self.hints.add_about_layer(layer, "parent", "it is its own ancestor, so it gets no parent".into());
                }
                next = layers[layer].parent;
            }
            for layer in path.drain(..).rev() {
                visits[layer] = Visit::Done;
                self.scene.parents_first.push(layer);
            }
        }
    }
}
