% Directed graphs as sorted lists of Vertex-Neighbours, where the neighbours are an ordered set.
%
% No findall/3 here: vertices may hold variables, which must not be copied.

% vertices_edges_to_ugraph(+Vertices, +Edges, -Graph): the graph, as sorted Vertex-Neighbours pairs, of From-
% To edges.
vertices_edges_to_ugraph(Vertices, Edges, Graph) :-
    sort(Edges, Sorted),
    unzip(Sorted, Sources, Targets),
    ord_union([Vertices, Sources, Targets], All),
    with_edges(All, Sorted, Graph).

with_edges([], _, []).
with_edges([V|Vs], Edges, [V-Neighbours|Graph]) :-
    run_of_key(Edges, V, Neighbours, Rest),
    with_edges(Vs, Rest, Graph).

% vertices(+Graph, -Vertices): the vertices.
vertices(Graph, Vertices) :- pairs_keys(Graph, Vertices).

% edges(+Graph, -Edges): the edges.
edges([], []).
edges([V-Neighbours|Graph], Edges) :- edges_from(Neighbours, V, Edges, More), edges(Graph, More).

edges_from([], _, Tail, Tail).
edges_from([N|Ns], V, [V-N|Edges], Tail) :- edges_from(Ns, V, Edges, Tail).

% add_vertices(+Graph, +Vertices, -Larger): adds vertices.
add_vertices(Graph, Vertices, Larger) :-
    vertices_edges_to_ugraph(Vertices, [], Added),
    ugraph_union(Graph, Added, Larger).

% del_vertices(+Graph, +Vertices, -Smaller): removes vertices and their edges.
del_vertices(Graph, Vertices, Smaller) :- sort(Vertices, Gone), without_vertices(Graph, Gone, Smaller).

without_vertices([], _, []).
without_vertices([V-Neighbours|Graph], Gone, Smaller) :-
    (   ord_memberchk(V, Gone) -> Smaller = More
    ;   ord_subtract(Neighbours, Gone, Left), Smaller = [V-Left|More]
    ),
    without_vertices(Graph, Gone, More).

% add_edges(+Graph, +Edges, -Larger): adds edges and their vertices.
add_edges(Graph, Edges, Larger) :-
    vertices_edges_to_ugraph([], Edges, Added),
    ugraph_union(Graph, Added, Larger).

% del_edges(+Graph, +Edges, -Smaller): removes edges.
del_edges(Graph, Edges, Smaller) :-
    edges(Graph, All),
    sort(Edges, Gone),
    ord_subtract(All, Gone, Left),
    vertices(Graph, Vertices),
    with_edges(Vertices, Left, Smaller).

% neighbours(+Vertex, +Graph, -Neighbours): where Vertex's edges lead.
neighbours(Vertex, [V-Ns|Graph], Neighbours) :-
    (   V == Vertex -> Neighbours = Ns ; neighbours(Vertex, Graph, Neighbours) ).

% neighbors(+Vertex, +Graph, -Neighbours): where Vertex's edges lead.
neighbors(Vertex, Graph, Neighbours) :- neighbours(Vertex, Graph, Neighbours).

% reachable(+Vertex, +Graph, -Vertices): Vertex and all to which a path leads from it.
reachable(Vertex, Graph, Vertices) :- tree_of(Graph, Index), reached_from([Vertex], Index, Vertices).

reached_from(Starts, Index, Vertices) :- visit(Starts, Index, t, Seen), assoc_to_keys(Seen, Vertices).

visit([], _, Seen, Seen).
visit([V|Vs], Index, Seen0, Seen) :-
    (   get_assoc(V, Seen0, _) -> visit(Vs, Index, Seen0, Seen)
    ;   get_assoc(V, Index, Neighbours),
        put_assoc(V, Seen0, true, Seen1),
        append(Neighbours, Vs, Pending),
        visit(Pending, Index, Seen1, Seen)
    ).

% transpose_ugraph(+Graph, -Transposed): reverses every edge.
transpose_ugraph(Graph, Transposed) :-
    edges(Graph, Edges),
    transpose_pairs(Edges, Reversed),
    vertices(Graph, Vertices),
    vertices_edges_to_ugraph(Vertices, Reversed, Transposed).

% transitive_closure(+Graph, -Closure): an edge for every path.
transitive_closure(Graph, Closure) :- tree_of(Graph, Index), closed(Graph, Index, Closure).

closed([], _, []).
closed([V-Neighbours|Graph], Index, [V-Reached|Closure]) :-
    reached_from(Neighbours, Index, Reached),
    closed(Graph, Index, Closure).

% compose(+First, +Second, -Graph): an edge for every edge of First followed by one of Second.
compose(First, Second, Graph) :-
    vertices(Second, Vertices),
    add_vertices(First, Vertices, All),
    tree_of(Second, Index),
    composed(All, Index, Graph).

composed([], _, []).
composed([V-Middles|Graph], Index, [V-Ends|Composed]) :-
    neighbour_sets(Middles, Index, Sets),
    ord_union(Sets, Ends),
    composed(Graph, Index, Composed).

neighbour_sets([], _, []).
neighbour_sets([V|Vs], Index, [Set|Sets]) :-
    (   get_assoc(V, Index, Set) -> true ; Set = [] ),
    neighbour_sets(Vs, Index, Sets).

% ugraph_union(+A, +B, -Union): the vertices and edges of both.
ugraph_union(A, B, Union) :-
    (   A = [V-Vs|As], B = [W-Ws|Bs]
    ->  compare(Order, V, W),
        (   Order == (<) -> Union = [V-Vs|More], ugraph_union(As, B, More)
        ;   Order == (>) -> Union = [W-Ws|More], ugraph_union(A, Bs, More)
        ;   ord_union(Vs, Ws, Both), Union = [V-Both|More], ugraph_union(As, Bs, More)
        )
    ;   append(A, B, Union)
    ).

% complement(+Graph, -Complement): the edges between distinct vertices that Graph lacks.
complement(Graph, Complement) :- vertices(Graph, Vertices), lacking(Graph, Vertices, Complement).

lacking([], _, []).
lacking([V-Neighbours|Graph], Vertices, [V-Others|Complement]) :-
    ord_add_element(Neighbours, V, Near),
    ord_subtract(Vertices, Near, Others),
    lacking(Graph, Vertices, Complement).

% top_sort(+Graph, -Sorted): the vertices, each before those it leads to; fails on a cycle.
top_sort(Graph, Sorted) :- ugraph_layers(Graph, Layers), append(Layers, Sorted).

% ugraph_layers(+Graph, -Layers): as top_sort/2, in layers that depend only on earlier ones.
ugraph_layers(Graph, Layers) :-
    transpose_ugraph(Graph, Incoming),
    waiting_counts(Incoming, Counts, Roots),
    tree_of(Counts, Waiting),
    tree_of(Graph, Index),
    length(Graph, Left),
    layers(Roots, Index, Waiting, Left, Layers).

waiting_counts([], [], []).
waiting_counts([V-Sources|Graph], [V-Count|Counts], Roots) :-
    length(Sources, Count),
    (   Count =:= 0 -> Roots = [V|More] ; Roots = More ),
    waiting_counts(Graph, Counts, More).

layers([], _, _, 0, []).
layers([V|Vs], Index, Waiting0, Left0, [[V|Vs]|Layers]) :-
    length([V|Vs], Count),
    Left is Left0-Count,
    neighbour_sets([V|Vs], Index, Sets),
    append(Sets, Targets),
    released(Targets, Waiting0, Waiting, Next),
    layers(Next, Index, Waiting, Left, Layers).

released([], Waiting, Waiting, []).
released([V|Vs], Waiting0, Waiting, Free) :-
    get_assoc(V, Waiting0, Count, Waiting1, Fewer),
    Fewer is Count-1,
    (   Fewer =:= 0 -> Free = [V|More] ; Free = More ),
    released(Vs, Waiting1, Waiting, More).

% connect_ugraph(+Graph, -Start, -Connected): adds a new least vertex with an edge to every other.
connect_ugraph([], 0, []).
connect_ugraph([First-Neighbours|Graph], Start, [Start-Vertices, First-Neighbours|Graph]) :-
    vertices([First-Neighbours|Graph], Vertices),
    (   number(First) -> Start is First-1 ; Start = 0 ).
