//! Takes the pointer's rays from the picture into the numbered world that they point at.

use rockfall::{BodyInfo, BodyType, Ray, Result};

use super::Session;
use crate::viewer::camera::PickRay;

impl Session {
    fn in_picked_world(&self, pick_ray: PickRay) -> PickRay {
        PickRay { eye: pick_ray.eye - self.tiling.shift(self.picker.world).unwrap_or_default(), ..pick_ray }
    }

    /// Picks the world with the nearest dynamic body on the ray, or else the one whose tile is nearest to the focus.
    async fn aim(&mut self, pick_ray: PickRay) -> Result<PickRay> {
        let tiles =
            Vec::from_iter(self.tiling.numbers.iter().filter_map(|&number| Some((number, self.tiling.shift(number)?))));
        let focus = pick_ray.at(pick_ray.focus_distance) - self.origin;
        let nearest = tiles.iter().min_by(|one, other| one.1.distance(focus).total_cmp(&other.1.distance(focus)));
        self.picker.world = nearest.map_or(0, |tile| tile.0);
        if tiles.len() > 1 {
            let reach = (50.0 * pick_ray.focus_distance).min(1e6);
            let rays = Vec::from_iter(
                tiles
                    .iter()
                    .map(|&(number, shift)| Ray::new(pick_ray.eye - shift, pick_ray.direction, reach).world(number)),
            );
            let hits = self.playback.world().read_async(|world| world.request_ray_casts(&rays)).await?;
            let bodies = hits.iter().flatten().map(|hit| (hit.distance, self.instance_table.body(hit.body)));
            let dynamic = bodies.filter(|(_, body)| body.body_type == BodyType::Dynamic);
            self.picker.world = dynamic
                .min_by(|one, other| one.0.total_cmp(&other.0))
                .map_or(self.picker.world, |(_, body)| body.world);
        }
        Ok(self.in_picked_world(pick_ray))
    }

    pub async fn select(&mut self, pick_ray: PickRay) -> Result<()> {
        let pick_ray = self.aim(pick_ray).await?;
        self.picker.select(self.playback.world(), pick_ray).await
    }

    pub async fn grab(&mut self, pick_ray: PickRay) -> Result<()> {
        let pick_ray = self.aim(pick_ray).await?;
        self.picker.grab(self.playback.world(), pick_ray).await
    }

    /// `None` releases the body.
    pub fn drag(&mut self, pick_ray: Option<PickRay>) {
        self.picker.move_drag(pick_ray.map(|pick_ray| self.in_picked_world(pick_ray)));
    }

    pub async fn blast(&mut self, pick_ray: PickRay) -> Result<()> {
        let pick_ray = self.aim(pick_ray).await?;
        self.picker.blast(self.playback.world(), pick_ray).await
    }

    pub async fn shoot(&mut self, pick_ray: PickRay) -> Result<()> {
        let pick_ray = self.aim(pick_ray).await?;
        let ball = self.picker.ball.clone().world(self.picker.world);
        let info = ball.info()?;
        let BodyInfo { friction, restitution, .. } = self.overrides.applied_to(&info);
        let shot = self
            .picker
            .shoot(self.playback.world(), ball.friction(friction).restitution(restitution), pick_ray)
            .await?;
        self.instance_table.insert(&self.device, vec![(shot, info)], 0)
    }
}
