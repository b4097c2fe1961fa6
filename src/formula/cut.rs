//! Cuts a graph in two, where some of its inputs change more often than the rest.

use super::graph::{Graph, Node, Op};

impl<I> Graph<I> {
    /// The nodes that `outputs` need, and that can be worked out before `varying` are known: the last
    /// such on each way through the graph. Constants are not among them.
    pub fn frontier(&self, outputs: &[Node], varying: &[Node]) -> Vec<Node> {
        let (ops, needed) = (&self.nodes.ops, self.nodes.needed(outputs));
        let mut varies = vec![false; ops.len()];
        varying.iter().for_each(|node| varies[node.index()] = true);
        let mut is_read = vec![false; ops.len()];
        outputs.iter().for_each(|node| is_read[node.index()] = true);
        for (index, op) in ops.iter().enumerate().filter(|&(index, _)| needed[index]) {
            if op.operands().iter().any(|node| varies[node.index()]) {
                varies[index] = true;
                op.operands().iter().for_each(|node| is_read[node.index()] = true);
            }
        }
        let steady = (0..ops.len()).filter(|&index| is_read[index] && !varies[index]).map(Node::at);
        steady.filter(|&node| self.nodes.as_constant(node).is_none()).collect()
    }

    /// Repeats in another graph the work that leads to `output`. Each pair of `leaves` is a node
    /// here and what stands for it there, and every way to an input must pass one of them.
    pub fn copy_to<J>(&self, onto: &mut Graph<J>, output: Node, leaves: &[(Node, Node)]) -> Node {
        let (ops, onto) = (&self.nodes.ops[..=output.index()], &mut onto.nodes);
        let (mut made, mut needed) = (vec![None; self.nodes.ops.len()], vec![false; ops.len()]);
        leaves.iter().for_each(|&(here, there)| made[here.index()] = Some(there));
        needed[output.index()] = true;
        for (index, op) in ops.iter().enumerate().rev() {
            needed[index] &= made[index].is_none();
            if needed[index] {
                op.operands().iter().for_each(|node| needed[node.index()] = true);
            }
        }
        for (index, op) in ops.iter().enumerate().filter(|&(index, _)| needed[index]) {
            let from: Vec<_> = op.operands().iter().filter_map(|node| made[node.index()]).collect();
            made[index] = Some(match *op {
                Op::Constant(bits) => onto.constant(f32::from_bits(bits)),
                Op::Unary(op, _) => onto.unary(op, from[0]),
                Op::Binary(op, _) => onto.binary(op, from[0], from[1]),
                Op::Select(_) => onto.select(from[0], from[1], from[2]),
                Op::Call { kernel, results, .. } => {
                    let results = onto.call(self.nodes.kernels[kernel].clone(), &from, results);
                    made[index + 1..].iter_mut().zip(results).for_each(|(a, b)| *a = Some(b));
                    continue;
                }
                Op::Result(..) => continue,
                Op::Input(_) => unreachable!("the leaves stand before every input"),
            });
        }
        made[output.index()].expect("just made")
    }
}
