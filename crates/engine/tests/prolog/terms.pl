% Inspecting, comparing and rewriting terms, and checking their types.

det(f(A, B, A) =@= f(B, A, B), [A,B], [_,_]).
fails(f(A, B, A) =@= f(B, A, A)).
fails(f(A, A) =@= f(_, _)).
fails(f(_, _) =@= f(A, A)).
holds(f(1.5, "s", _) =@= f(1.5, "s", _)).
holds(f(1) \=@= f(1.0)).
det((?=(a, b), ?=(X, X)), X, _).
fails(?=(_, a)).
det(unifiable(f(X, Y), f(a, b), U), [X,Y,U], [V1,V2,[V2=b,V1=a]]).
fails(unifiable(f(X, X), f(a, b), _)).
det(unifiable(a, a, U), U, []).
holds(subsumes_term(f(_), f(a))).
fails(subsumes_term(f(A, A), f(_, _))).
fails(subsumes_term(A, f(A))).
det(subsumes(f(X), f(a)), X, a).
det(term_subsumer(f(a, a, c), f(b, b, c), G), G, f(V1,V1,c)).
holds((T = f(x), same_term(T, T), duplicate_term(T, C), \+ same_term(T, C))).
fails(unify_with_occurs_check(X, f(X))).
det(functor(T, f, 2), T, f(_,_)).
det(functor([a], N, A), [N,A], ['[|]',2]).
throws(functor(_, _, 1), instantiation_error).
throws(functor(_, f(x), 1), type_error(atomic,f(x))).
det(functor(T, f, 0, compound), T, f()).
det(functor(a, N, A, T), [N,A,T], [a,0,atom]).
det(functor(1, N, A, T), [N,A,T], [1,0,atomic]).
det(functor(f(x), N, A, T), [N,A,T], [f,1,compound]).
gives(arg(N, f(a, b), X), [N,X], [[1,a],[2,b]]).
fails(arg(0, f(a), _)).
throws(arg(_, a, _), type_error(compound,a)).
det(T =.. [f, a], T, f(a)).
det(1 =.. L, L, [1]).
throws(_ =.. [f|_], instantiation_error).
det(compound_name_arguments(T, f, []), T, f()).
det(compound_name_arity(f(a), N, A), [N,A], [f,1]).
throws(compound_name_arity(a, _, _), type_error(compound,a)).
det(copy_term(f(X, Y, X), C), [X,Y,C], [_,_,f(V1,_,V1)]).
det(term_variables(f(X, g(Y, X)), L, T), [X,Y,L,T], [V1,V2,[V1,V2|V3],V3]).
det(term_singletons(f(X, Y, X, Z), L), [X,Y,Z,L], [_,V1,V2,[V1,V2]]).
det(nonground(f(a, X, Y), V), [X,Y,V], [V1,_,V1]).
det((T = f(a), setarg(1, T, b)), T, f(b)).
det((T = f(a), ( setarg(1, T, b), fail ; true )), T, f(a)).
det((duplicate_term(f(a), T), ( nb_setarg(1, T, g(_)), fail ; true )), T, f(g(_))).
det((T = f(X, _, X), numbervars(T, 3, E), T == f('$VAR'(3), '$VAR'(4), '$VAR'(3))), E, 5).
det(varnumbers(f('$VAR'(0), '$VAR'(1), '$VAR'(0)), T), T, f(V1,_,V1)).
det(max_var_number(f('$VAR'(4)), 0, M), M, 4).
det(term_hash(f(_), H), H, _).
holds((term_hash(f(a, 1.5), A), term_hash(f(a, 1.5), A), term_hash(f(b, 1.5), B), A \== B)).
holds((variant_hash(f(X, X), A), variant_hash(f(Y, Y), A), variant_hash(f(_, _), B), A \== B)).
gives(sub_term(X, f(g(a), b)), X, [f(g(a),b),g(a),a,b]).
gives(sub_var(X, f(Y, X)), [X,Y], [[_,_]]).
det(contains_term(g(X), f(g(a), g(b))), X, a).
fails(contains_var(_, f(_))).
holds((free_of_term(c, f(a)), free_of_var(_, f(_)))).
det(occurrences_of_term(a, f(a, _, g(a)), N), N, 3).
det(occurrences_of_var(a, f(a, _, g(a)), N), N, 2).
det(same_functor(f(a, b), T, N, A), [T,N,A], [f(_,_),f,2]).
det(mapargs(succ, f(1, 2), T), T, f(2,3)).
det(mapsubterms([a, b]>>true, f(a, X, g(a)), T), [X,T], [V1,f(b,V1,g(b))]).
det(mapsubterms_var([V, x]>>var(V), f(a, _), T), T, f(a,x)).
det(foldsubterms([X, A, B]>>( number(X), B is A+X ), f(1, g(2), _), 0, S), S, 3).
det(comma_list((a, (b, c), d), L), L, [a,b,c,d]).
det(comma_list(C, [a, b, c]), C, (a,b,c)).
det(semicolon_list((a ; b), L), L, [a,b]).
det((mkconj(true, a, C), mkdisj(a, b, D)), [C,D], [a,(a;b)]).
det((pi_head(f/2, H), pi_head(P, g(a)), pi_head(h//1, G)), [H,P,G], [f(_,_),g/1,h(_,_,_)]).
det((extend_goal(f(a), [b], G), most_general_goal(G, H)), [G,H], [f(a,b),f(_,_)]).
det((strip_module(a:b:c, M, G), strip_module(c, N, H)), [M,G,N,H], [b,c,user,c]).
det(apply(atom_length(abc), [N]), N, 3).
det(term_factorized(f(g(x), g(x), h(g(x))), S, E), [S,E], [f(V1,V1,h(V1)),[V1=g(x)]]).
det(copy_term([X], f(X, Y), N, C), [X,Y,N,C], [_,V1,[V2],f(V2,V1)]).
holds((is_most_general_term(f(_, _)), is_most_general_term([_, _]), \+ is_most_general_term(f(A, A)))).
det((blob(a, T), blob([], U)), [T,U], [text,reserved_symbol]).
det((T = f(X, _, X), numbervars(T, 0, E, [singletons(true), functor_name(v)])),
    [T,E], [f(v(0),v('_'),v(0)),1]).
det(varnumbers_names(f('$VAR'('B'), '$VAR'('A'), '$VAR'('B')), T, N),
    [T,N], [f(V1,V2,V1),['A'=V2,'B'=V1]]).
throws(must_be(positive_integer, 0), type_error(positive_integer,0)).
throws(must_be(integer, _), instantiation_error).
throws(must_be(list, [a|_]), instantiation_error).
throws(must_be(list, a), type_error(list,a)).
throws(must_be(list(integer), [1, a]), type_error(integer,a)).
throws(must_be(list(integer), a), type_error(list(integer),a)).
throws(must_be(between(1, 3), 5), type_error(between(1,3),5)).
throws(must_be(oneof([a]), b), type_error(oneof([a]),b)).
throws(must_be(var, a), uninstantiation_error(a)).
throws(must_be(ground, f(_)), instantiation_error).
throws(must_be(boolean, 1), type_error(boolean,1)).
throws(must_be(chars, [1]), type_error(char,1)).
throws(must_be(colour, red), existence_error(type,colour)).
holds((must_be(text, "s"), must_be(pair, a-b), must_be(nonneg, 0), must_be(callable, f(_)))).
fails(is_of_type(list(atom), [a, 1])).
throws(type_error(a, b), type_error(a,b)).
throws(domain_error(a, b), domain_error(a,b)).
throws(permission_error(a, b, c), permission_error(a,b,c)).
throws(existence_error(a, b), existence_error(a,b)).
det(assertion(member(X, [1])), X, _).

% Cyclic terms.
holds((X = f(X), cyclic_term(X), \+ acyclic_term(X), ground(X))).
holds((X = f(X), Y = f(f(Y)), X = Y, X == Y, compare(=, X, Y))).
holds((X = f(X, _), copy_term(X, Y), X =@= Y, X \== Y)).
det((X = f(X, A), term_variables(X, L)), [A,L], [V1,[V1]]).
holds((X = f(X), findall(X, true, [Y]), X == Y)).
fails((X = [a|X], is_list(X))).
det((X = [a|X], catch(length(X, _), error(type_error(T, _), _), true)), T, list).
det((X = [a|X], catch(msort(X, _), error(type_error(T, _), _), true)), T, list).
det((X = [a|X], catch(memberchk(b, X), error(type_error(T, _), _), true)), T, list).
det((X = [a, b|X], nth0(5, X, E)), E, b).
det((X = f(X), catch(assertz(cyclic(X)), error(_, _), Refused = true)), Refused, true).
det((X = 1+X, catch(_ is X, error(_, _), Refused = true)), Refused, true).
