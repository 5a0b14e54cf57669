//! Terrain from a grid of heights.

use rockfall::{Backend, Body, Ray, Scene, Settings, Shape};

use crate::support::*;

fn hill(x: f32, z: f32) -> f32 {
    0.3 * (0.9 * x).sin() + 0.1 * z
}

on_both!(
    fn a_height_field_gives_its_meshs_results(backend: &Backend) {
        let line = || (0..=12).map(|index| 0.5 * index as f32 - 3.0);
        let rows = Vec::from_iter(line().map(|z| Vec::from_iter(line().map(|x| hill(x, z)))));
        let [one, other] = [Shape::height_field(&rows, [0.5; 2]).unwrap(), terrain(12, 0.5, hill)].map(|shape| {
            let bodies = [Body::fixed(shape), ball([0.4, 1.0, 0.3]), cube([-1.6, 0.5, 1.2])];
            Run::new(backend, Settings::default(), bodies).after(60)
        });
        assert_at_most(drift(&one, &other), 1e-3);
        assert_at_most(one[1].position.y, 0.8);
    }
);

#[test]
fn a_scenes_height_field_has_its_rows_along_x() {
    let text = r#"{"version": 1, "bodies": [{"type": "static",
        "shape": {"type": "height_field", "heights": [[0, 1, 2], [4, 5, 6]], "spacing": [2, 10]}}]}"#;
    let mut playback = Scene::parse(text).unwrap().start(Backend::Cpu).unwrap();
    let hit = playback.world().cast_ray(Ray::new([1.0, 10.0, -2.5], [0.0, -1.0, 0.0], 20.0)).unwrap().unwrap();
    assert_near(hit.distance, 7.5, 1e-3);
    for (old, new, place) in
        [("4, 5, 6", "4, 5", "heights[1]"), (", [4, 5, 6]", "", "heights"), ("2, 10", "2, 0", "spacing")]
    {
        assert_invalid(Scene::parse(&text.replace(old, new)), place);
    }
}
