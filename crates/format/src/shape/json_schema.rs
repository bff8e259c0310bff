//! Turns a shape into a JSON Schema, for editors. It has the usual spelling of all that walld reads more leniently.

use serde_json::{Map, Value, json};

use super::{Kind, Object, Shape};

impl Shape {
    pub fn to_json_schema(&self, title: &str) -> Value {
        let mut definitions = Map::new();
        self.visit_objects(&mut |object| definitions.insert(object.id.clone(), object.to_definition()).is_none());
        json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": title,
            "allOf": [self.to_subschema()],
            "definitions": definitions,
        })
    }

    fn to_subschema(&self) -> Value {
        match &self.kind {
            Kind::Scalar(scalar) => scalar.schema.clone(),
            Kind::List(item) => json!({"type": "array", "items": item.to_subschema()}),
            Kind::Map(member) => json!({"type": "object", "additionalProperties": member.to_subschema()}),
            Kind::Object(object) => json!({"$ref": format!("#/definitions/{}", object.id)}),
            Kind::Either(shapes) => json!({"anyOf": shapes.iter().map(Self::to_subschema).collect::<Value>()}),
        }
    }
}

impl Object {
    fn to_definition(&self) -> Value {
        let mut properties = Map::new();
        for field in &self.fields {
            let mut schema = field.shape.as_ref().map_or(json!({}), Shape::to_subschema);
            if !field.description.is_empty() {
                schema["description"] = field.description.into();
            }
            properties.insert(field.key.clone(), schema);
        }
        let required: Value = self.fields.iter().filter(|field| field.is_required).map(|field| &*field.key).collect();
        json!({
            "type": "object",
            "properties": properties,
            "required": required,
            "patternProperties": {"^[_$/]": {}},
            "additionalProperties": (self.is_open)(&Value::Null),
        })
    }
}
