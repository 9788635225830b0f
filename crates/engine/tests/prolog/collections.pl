% Trees, ordered sets, graphs and heaps.

put(K, A0, A) :- put_assoc(K, A0, K, A).
del(K, A0, A) :- del_assoc(K, A0, _, A).
scattered(Step, Keys) :- findall(K, ( between(1, 100, I), K is I*Step mod 101 ), Keys).
tree(Keys, A) :- foldl(put, Keys, t, A).
map(T) :- list_to_rbtree([b-2,a-1,c-3], T).
graph(G) :- vertices_edges_to_ugraph([e], [a-b,a-c,b-d,c-d], G).

det(list_to_assoc([f-6,a-1,b-2,c-3,d-4,e-5], A),
    A, t(d,4,-,t(b,2,-,t(a,1,-,t,t),t(c,3,-,t,t)),t(f,6,<,t(e,5,-,t,t),t))).
throws(list_to_assoc([a-1,a-2], _), domain_error(unique_key_pairs,[a-1,a-2])).
throws(ord_list_to_assoc([b-1,a-1], _), domain_error(key_ordered_pairs,[b-1,a-1])).
det(tree([1,2,3,4,5], A), A, t(2,2,>,t(1,1,-,t,t),t(4,4,-,t(3,3,-,t,t),t(5,5,-,t,t)))).
det(tree([5,3,4,1,2], A), A, t(4,4,<,t(2,2,-,t(1,1,-,t,t),t(3,3,-,t,t)),t(5,5,-,t,t))).
det((tree([1,2,3,4,5,6,7], A), del(4, A, B)),
    B, t(3,3,-,t(2,2,<,t(1,1,-,t,t),t),t(6,6,-,t(5,5,-,t,t),t(7,7,-,t,t)))).
det((tree([2,1,3,4], A), del(2, A, B)), B, t(3,3,-,t(1,1,-,t,t),t(4,4,-,t,t))).
det((tree([3,2,4,1], A), del(3, A, B)), B, t(2,2,-,t(1,1,-,t,t),t(4,4,-,t,t))).
holds((scattered(37, K), tree(K, A), is_assoc(A), assoc_to_keys(A, L), numlist(1, 100, L))).
det((scattered(37, K), tree(K, A), scattered(58, D), scanl(del, D, A, Trees), maplist(is_assoc, Trees),
    last(Trees, T)),
    T, t).
det((tree([1,2], A), get_assoc(2, A, V)), V, 2).
fails((tree([1,2], A), get_assoc(3, A, _))).
throws(get_assoc(a, foo, _), type_error(btree,foo)).
throws(get_assoc(a, _, _), instantiation_error).
det((tree([1,2], A), get_assoc(1, A, V, B, new)), [V,B], [1,t(1,new,>,t,t(2,2,-,t,t))]).
gives((tree([2,3,1], A), gen_assoc(K, A, V)), [K,V], [[1,1],[2,2],[3,3]]).
det((tree([2,3,1], A), min_assoc(A, K, _), max_assoc(A, L, _)), [K,L], [1,3]).
det((tree([2,3,1], A), del_min_assoc(A, K, _, B), del_max_assoc(B, L, _, C)),
    [K,L,C], [1,3,t(2,2,-,t,t)]).
det((tree([2,1], A), map_assoc(succ, A, B), assoc_to_values(B, V), assoc_to_list(B, L),
    map_assoc(integer, B)),
    [V,L], [[2,3],[1-2,2-3]]).
fails(is_assoc(t(a,1,<,t,t))).
det(empty_assoc(A), A, t).

det((map(T), rb_lookup(b, V, T)), V, 2).
det((map(T), rb_insert(T, a, 9, U), rb_insert_new(U, d, 4, W), rb_visit(W, L), rb_size(W, N)),
    [L,N], [[a-9,b-2,c-3,d-4],4]).
fails((map(T), rb_insert_new(T, a, 9, _))).
det((map(T), rb_update(T, a, Old, 5, U), rb_delete(U, b, W), rb_apply(W, c, succ, X), rb_visit(X, L)),
    [Old,L], [1,[a-5,c-4]]).
det((map(T), findall(K-V, rb_in(K, V, T), L)), L, [a-1,b-2,c-3]).
det((map(T), once((rb_next(T, a, N, _), rb_previous(T, c, P, _), rb_min(T, A, _), rb_max(T, Z, _)))),
    [N,P,A,Z], [b,b,a,c]).
fails((map(T), rb_next(T, c, _, _))).
det((map(T), rb_del_min(T, A, _, U), rb_del_max(U, Z, _, W), rb_keys(W, K)), [A,Z,K], [a,c,[b]]).
det((map(T), rb_map(T, succ, U), rb_fold([_-V,A,B]>>(B is A+V), U, 0, S)), S, 9).
holds((rb_new(T), rb_empty(T), is_rbtree(T))).

det(list_to_ord_set([c,a,c], S), S, [a,c]).
fails(is_ordset([b,a])).
holds(ord_memberchk(c, [a,c,d])).
fails(ord_memberchk(b, [a,c,d])).
det((ord_add_element([a,c], b, S), ord_del_element(S, a, T)), [S,T], [[a,b,c],[b,c]]).
det(ord_selectchk(b, [a,b,c], S), S, [a,c]).
det(ord_union([a,c], [b,c,d], U, New), [U,New], [[a,b,c,d],[b,d]]).
det(ord_union([[c],[a,b],[b]], U), U, [a,b,c]).
det(ord_intersection([a,b,c], [b,c,d], I, New), [I,New], [[b,c],[d]]).
det(ord_intersection([[a,b],[b,c],[b]], I), I, [b]).
holds(ord_intersect([a,b], [b])).
fails(ord_disjoint([a,b], [b])).
det(ord_subtract([a,b,c], [b,d], S), S, [a,c]).
det(ord_symdiff([a,b], [b,c], S), S, [a,c]).
holds(ord_subset([a,c], [a,b,c])).
fails(ord_subset([a,d], [a,b,c])).

det(graph(G), G, [a-[b,c],b-[d],c-[d],d-[],e-[]]).
det((graph(G), vertices(G, V), edges(G, E)), [V,E], [[a,b,c,d,e],[a-b,a-c,b-d,c-d]]).
det((graph(G), add_vertices(G, [z,a], H)), H, [a-[b,c],b-[d],c-[d],d-[],e-[],z-[]]).
det((graph(G), del_vertices(G, [b], H)), H, [a-[c],c-[d],d-[],e-[]]).
det((graph(G), add_edges(G, [d-z], H)), H, [a-[b,c],b-[d],c-[d],d-[z],e-[],z-[]]).
det((graph(G), del_edges(G, [a-b,x-y], H)), H, [a-[c],b-[d],c-[d],d-[],e-[]]).
det((graph(G), neighbours(a, G, N)), N, [b,c]).
det((graph(G), reachable(b, G, R)), R, [b,d]).
fails((graph(G), reachable(z, G, _))).
det((graph(G), transpose_ugraph(G, T)), T, [a-[],b-[a],c-[a],d-[b,c],e-[]]).
det(transitive_closure([a-[b],b-[c],c-[b]], C), C, [a-[b,c],b-[b,c],c-[b,c]]).
det(compose([a-[b],b-[]], [b-[c],c-[]], C), C, [a-[c],b-[],c-[]]).
det(ugraph_union([a-[b],b-[]], [a-[c],c-[]], U), U, [a-[b,c],b-[],c-[]]).
det(complement([a-[b],b-[],c-[a]], C), C, [a-[c],b-[a,c],c-[b]]).
det((graph(G), top_sort(G, L)), L, [a,e,b,c,d]).
fails(top_sort([a-[b],b-[a]], _)).
det(ugraph_layers([a-[c,d],b-[c],c-[],d-[]], L), L, [[a,b],[d,c]]).
det(ugraph_layers([a-[c,d,e],b-[f,g],c-[h],d-[],e-[i],f-[],g-[],h-[],i-[]], L),
    L, [[a,b],[c,d,e,f,g],[h,i]]).
det(connect_ugraph([a-[]], S, G), [S,G], [0,[0-[a],a-[]]]).

det((list_to_heap([2-a,1-b,2-c,1-d,3-e,1-f,2-g], H), heap_to_list(H, L), heap_size(H, N)),
    [L,N], [[1-f,1-d,1-b,2-a,2-c,2-g,3-e],7]).
det((empty_heap(E), add_to_heap(E, 1, a, A), add_to_heap(A, 1, b, B), add_to_heap(B, 1, c, C),
    heap_to_list(C, L)),
    L, [1-c,1-b,1-a]).
det((list_to_heap([2-a,1-b,3-c], H), get_from_heap(H, P, K, _R), min_of_heap(_R, Q, L, R, M)),
    [P,K,Q,L,R,M], [1,b,2,a,3,c]).
det((list_to_heap([2-a,1-b,3-c], H), delete_from_heap(H, P, a, R), heap_to_list(R, L)),
    [P,L], [2,[1-b,3-c]]).
det((singleton_heap(A, 2, a), singleton_heap(B, 1, b), merge_heaps(A, B, H), heap_to_list(H, L)),
    L, [1-b,2-a]).

det((empty_nb_set(S), forall(( between(1, 200, I), K is I mod 50 ), add_nb_set(K, S)), size_nb_set(S, N)),
    N, 50).
det((empty_nb_set(S), add_nb_set(f(_), S, A), add_nb_set(f(_), S, B), add_nb_set(a, S), nb_set_to_list(S, L)),
    [A,B,L], [true,false,[a,f(_)]]).
