//! Strongly connected components, without native recursion.

/// The components of the graph on `0..edges.len()`, each after all that it reaches.
pub(crate) fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const UNSEEN: usize = 0;
    const DONE: usize = usize::MAX;
    // A node's lowest known place on `open`, counted from one.
    let mut low = vec![UNSEEN; edges.len()];
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for root in 0..edges.len() {
        if low[root] != UNSEEN {
            continue;
        }
        open.push(root);
        low[root] = open.len();
        let mut path = vec![(root, open.len(), 0)];
        while let Some((node, place, next)) = path.last_mut() {
            match edges[*node].get(*next) {
                Some(&target) if low[target] == UNSEEN => {
                    open.push(target);
                    low[target] = open.len();
                    path.push((target, open.len(), 0));
                }
                Some(&target) => {
                    low[*node] = low[*node].min(low[target]);
                    *next += 1;
                }
                None => {
                    if low[*node] == *place {
                        let members = open.split_off(*place - 1);
                        members.iter().for_each(|&member| low[member] = DONE);
                        found.push(members);
                    }
                    path.pop();
                }
            }
        }
    }
    found
}
