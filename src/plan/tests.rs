//! What layers compile to.

use super::{LayerPlan, Plan};
use crate::Scene;
use std::sync::Arc;

fn plan(keys: &str) -> Arc<LayerPlan> {
    let scene = Scene::parse("test", &format!("[[layer]]\nname = \"p\"\n{keys}")).unwrap();
    Plan::new(scene.spec()).layers[0].clone().unwrap()
}

#[test]
fn only_what_varies_and_is_read_later_takes_a_column() {
    let columns = |keys| {
        plan(keys).birth.columns.iter().map(|column| column.name.clone()).collect::<Vec<_>>()
    };
    assert_eq!(columns("gravity = [0, 9]\ndraw.size_over_life = [1, 0]"), [""; 0]);
    assert_eq!(columns("life = { min = 1, max = 2 }\nspeed = 9"), ["launch.x", "launch.y"]);
    assert_eq!(columns("draw.size = \"=random() * random() + index\""), ["draw.size"]);
}

#[test]
fn motion_is_stepped_only_where_it_must_be_and_in_as_few_axes() {
    let axes = |keys| plan(keys).stepping.as_ref().map(|stepping| stepping.axes);
    assert_eq!(axes("gravity = \"=[0, 9 * random()]\"\ndisplace = \"=[sin(age), 0]\""), None);
    assert_eq!(axes("gravity = \"=[0, 9 * age]\""), Some(2));
    assert_eq!(axes("force = [{ type = \"noise\" }, { type = \"vortex\", speed = 1 }]"), Some(2));
    assert_eq!(axes("gravity = \"=d = center - position; d / length(d) * age\""), Some(2));
    assert_eq!(axes("force = { type = \"vortex\", speed = 1, axis = [0, 1, 0] }"), Some(3));
}
