use crate::anim::Mix;
use crate::properties::PropertyValue;
use crate::scene::{Kind, OwnerId, SlotId, SlotValue, World};

/// Something with members. Only the host makes these, so every index in one is valid.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Object {
    Engine,
    Input,
    /// The scene, a layer, an effect, a material or a particle system's overrides.
    Owner(OwnerId),
    /// By track.
    Animation(usize),
    /// By layer.
    TextureAnimation(usize),
}

/// What passes between a script and the host.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Nil,
    Bool(bool),
    Number(f64),
    /// A count or an index, for languages that tell the two kinds of number apart.
    Whole(i64),
    Text(String),
    /// With its number of components, from 2 to 4.
    Vector([f64; 4], usize),
    Object(Object),
    List(Vec<Self>),
    Record(Vec<(String, Self)>),
}

impl Value {
    pub fn vector(components: &[f32]) -> Self {
        Self::Vector(std::array::from_fn(|index| components.get(index).map_or(0.0, |&n| n.into())), components.len())
    }

    pub fn record<const N: usize>(members: [(&str, Self); N]) -> Self {
        Self::Record(members.map(|(key, value)| (key.into(), value)).into())
    }

    pub fn count(count: usize) -> Self {
        Self::Whole(count as i64)
    }

    pub fn of_slot(world: &World, slot: SlotId) -> Self {
        match world.model.sites[slot].kind {
            Kind::Bool => Self::Bool(world.slots().flag(slot)),
            Kind::Text => Self::Text(world.slots().text(slot).into()),
            Kind::Numbers(1) => Self::Number(world.slots().numbers(slot)[0].into()),
            Kind::Numbers(count) => Self::vector(&world.slots().numbers(slot)[..count]),
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => Some(number),
            Self::Whole(number) => Some(number as f64),
            _ => None,
        }
    }

    /// As a value of that kind of slot, if it can be one. One number stands for every component.
    pub fn conformed(self, kind: Kind) -> Option<Self> {
        match (kind, self.as_number(), self) {
            (Kind::Bool, _, value @ Self::Bool(_)) | (Kind::Text, _, value @ Self::Text(_)) => Some(value),
            (Kind::Text, Some(number), _) => Some(Self::Text(number.to_string())),
            (Kind::Text, _, Self::Bool(flag)) => Some(Self::Text(flag.to_string())),
            (Kind::Numbers(1), number, _) => number.map(Self::Number),
            (Kind::Numbers(count), Some(number), _) => Some(Self::Vector([number; 4], count)),
            (Kind::Numbers(count), _, Self::Vector(components, given)) if given >= count => {
                Some(Self::Vector(components, count))
            }
            _ => None,
        }
    }

    pub fn into_slot_value(self, kind: Kind) -> Option<SlotValue> {
        let numbers = match self.conformed(kind)? {
            Self::Text(text) => return Some(SlotValue::Text(text)),
            Self::Bool(flag) => [f32::from(flag); 4],
            Self::Vector(components, _) => components.map(|component| component as f32),
            number => [number.as_number()? as f32; 4],
        };
        Some(SlotValue::Numbers(kind.trim(numbers)))
    }

    /// The kind of slot that could hold it.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Bool(_) => Some(Kind::Bool),
            Self::Text(_) => Some(Kind::Text),
            Self::Vector(_, count) => Some(Kind::Numbers(*count)),
            other => other.as_number().map(|_| Kind::Numbers(1)),
        }
    }
}

impl From<&PropertyValue> for Value {
    fn from(value: &PropertyValue) -> Self {
        match value {
            PropertyValue::Bool(flag) => Self::Bool(*flag),
            PropertyValue::Number(number) => Self::Number(*number),
            PropertyValue::Color(color) => Self::vector(color),
            PropertyValue::Text(text) => Self::Text(text.clone()),
        }
    }
}

impl From<Option<Object>> for Value {
    fn from(object: Option<Object>) -> Self {
        object.map_or(Self::Nil, Self::Object)
    }
}

impl Mix for Value {
    fn mix(&self, to: &Self, amount: f64) -> Self {
        match (self, to) {
            (Self::Number(from), Self::Number(to)) => Self::Number(from.mix(to, amount)),
            (Self::Vector(from, count), Self::Vector(to, _)) => Self::Vector(from.mix(to, amount), *count),
            _ => if amount < 0.5 { self } else { to }.clone(),
        }
    }
}
