//! Keeps a burst that fills its area out of the colliders, so that it takes its vessel's shape.

use crate::sim::{
    Tick,
    store::{Row, for_each_block},
    system::System,
};

impl System {
    /// Ends the lives of the rows from `first` on that were born in a collider, as they begin.
    pub(in crate::sim) fn drop_the_buried(&mut self, first: Row, tick: &Tick) {
        let rules = self.motion.plan.stepping.iter().flat_map(|all| &all.collide);
        // Half the radius lets a lattice that does not quite fit keep its last row.
        let solids: Vec<_> = rules
            .flat_map(|rule| rule.with.iter().map(|it| (tick.collider(it), rule.radius / 2.0)))
            .collect();
        for_each_block(&mut self.store.blocks[first.block as usize..], &|index, block| {
            for row in if index == 0 { first.row as usize } else { 0 }..block.len {
                let (birth, place) = (block.birth.get(row), block.position(row).flat());
                let share = tick.share(birth);
                if solids.iter().any(|(solid, gap)| solid.at(share).surface(place).distance < *gap)
                {
                    block.death.set(block.len, row, birth);
                    block.expect_death(birth);
                }
            }
        });
    }
}
