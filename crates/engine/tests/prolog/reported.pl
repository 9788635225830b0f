% Faults of the kinds that users report against other Prologs.

% Operators, writeq.

:- op(700, xfx, 'ships to').
round_trip(T, Back) :- format(atom(A), '~q', [T]), term_to_atom(Back, A).
holds((
    format(atom(A), '~q', [note('/* draft', '%', 'a.b', '')]), A == 'note(\'/* draft\',\'%\',\'a.b\',\'\')', T = 'ships to'(acme, 'New York'), round_trip(T, B), B == T
)).

holds((
    findall(A, (member(T, [(-cost)*rate, -(cost*rate), a-(b-c), (a-b)-c, 2**(3**4), f((x,y)), (p:-q,r;s)]),
    format(atom(A), '~q', [T])), As),
    As == ['-cost*rate', '- (cost*rate)', 'a-(b-c)', 'a-b-c', '2**(3**4)', 'f((x,y))', 'p:-q,r;s']
)).

% Negative, numbers.

holds((
    N is 3-10, Ts = [5-N, N-N, 2*N, t= N, 2^N, N^2, -(N), 1-(-(4)), a- (-b)], maplist(round_trip, Ts, Back), Back == Ts,
    format(atom(A), '~q', [5-N]), A == '5- -7'
)).

reading(tight, -12).
reading(spaced, - 12).
reading(infix, 30 -12).
holds((
    findall(K-Ty-V, (reading(K, X), (number(X) -> Ty = number ; Ty = compound), V is X), L),
    L == [tight-number-(-12), spaced-compound-(-12), infix-compound-18]
)).

% Bagof, setof.

sale(north, bolts, 2021, 40).
sale(south, nuts, 2021, 15).
sale(north, nuts, 2022, 40).
sale(east, bolts, 2022, 7).
holds((
    findall(Qs, bagof(Q, R^I^Y^sale(R, I, Y, Q), Qs), All), All == [[40,15,40,7]],
    findall(Y-Rs, setof(R, I^Q^sale(R, I, Y, Q), Rs), ByYear), ByYear == [2021-[north,south], 2022-[east,north]]
)).

owners(Team, Os) :- Rows = [row(ops, _), row(dev, kim), row(ops, lee), row(dev, _), row(ops, _)], bagof(O, member(row(Team, O), Rows), Os).
holds((
    findall(T-Ms, (owners(T, Os),
    findall(M, (member(O, Os), (var(O) -> M = open ; M = O)), Ms)), L),
    L == [dev-[kim,open], ops-[open,lee,open]]
)).

% Database, update.

:- dynamic job/1.
job(1).
job(2).
job(3).
holds((
    findall(J, (job(J), K is J+10, assertz(job(K)), (J =:= 1 -> retract(job(3)) ; true)), Seen), Seen == [1,2,3],
    findall(J, job(J), Left), Left == [1,2,11,12,13]
)).

holds((
    forall(member(U-R, [ann-admin, bob-guest, ann-guest, cy-admin]), assertz(role(U, R))), retractall(role(_, guest)),
    findall(U-R, role(U, R), L),
    L == [ann-admin, cy-admin], retractall(never_declared(_)),
    findall(X, never_declared(X), E), E == []
)).

queue_up(T) :- assertz(ticket(normal)), asserta(ticket(urgent)), assertz(ticket(low)), ticket(T).
holds((
    findall(T, queue_up(T), L),
    L == [urgent, normal, low]
)).

% Cut, control.

size(s).
size(m).
size(l).
offer(X-Y) :- size(X), ( size(Y), ! -> true ; Y = none ).
offer(last).
local(X-L) :- size(X), call((size(_), !)), findall(Y, (size(Y), !), L), \+ (size(_), !, fail).
holds((
    findall(O, offer(O), A), A == [s-s, m-s, l-s, last],
    findall(O, local(O), B), B == [s-[s], m-[s], l-[s]]
)).

tag(t1, red).
tag(t1, hot).
tag(t2, cold).
holds((
    G = (member(T, [t1,t2,t3]), (tag(T, V) -> K = tagged ; member(V, [a,b]) -> K = plain ; K = never)),
    findall(T-K, G, A), A == [t1-tagged, t2-tagged, t3-plain], bagof(T, K^V^G, B), B == [t1,t2,t3]
)).

% Tabling.

:- table needs/2, summary/2.
uses(app, web). uses(web, tls). uses(tls, rng). uses(rng, tls).
needs(A, C) :- needs(A, B), uses(B, C).
needs(A, B) :- uses(A, B).
summary(A, Bs) :- member(A, [app, tls]), setof(B, needs(A, B), Bs).
holds((
    findall(A-Bs, summary(A, Bs), L0), msort(L0, L),
    L == [app-[rng,tls,web], tls-[rng,tls]], abolish_all_tables, findall(x, needs(_, _), Xs), length(Xs, N), N == 9, findall(A-Bs, summary(A, Bs), M0), msort(M0, M), M == L
)).

:- table fare(_, _, min), carriers(_, lattice(ord_union/3)).
:- use_module(library(ordsets)).
leg(a, c, 50, x). leg(a, b, 5, y). leg(b, c, 5, z). leg(c, d, 1, x). leg(d, a, 2, w).
fare(P, Q, F) :- leg(P, Q, F, _).
fare(P, R, F) :- fare(P, Q, F1), leg(Q, R, F2, _), F is F1 + F2.
carriers(P, [C]) :- leg(P, _, _, C).
carriers(P, Cs) :- leg(P, Q, _, _), carriers(Q, Cs).
holds((
    findall(T-F, fare(a, T, F), L0), msort(L0, L),
    L == [a-13, b-5, c-10, d-11],
    findall(Cs, carriers(c, Cs), All), All == [[w,x,y,z]]
)).

:- table fed/1, dry/1.
pipe(well, tank). pipe(tank, pump). pipe(pump, tank). pipe(pump, tap). pipe(vat, sump). pipe(sump, vat).
site(S) :- pipe(S, _) ; pipe(_, S).
fed(S) :- fed(R), pipe(R, S).
fed(well).
dry(S) :- site(S), tnot(fed(S)).
outlet(S) :- fed(S), \+ pipe(S, _).
holds((
    findall(S, dry(S), D0), msort(D0, D), D == [sump, vat],
    findall(S, outlet(S), O), O == [tap]
)).

% Bigints.

times(_, 0, 1) :- !.
times(B, N, P) :- M is N - 1, times(B, M, Q), P is Q * B.
holds((
    A is 7^22, A == 3909821048582988049, B is (-13)^41, times(-13, 41, C), B == C, D is 3**40, D == 12157665459056928801
)).

label(2, two).
label(3, three).
label(100000000000000000000, huge).
holds((
    X is (10^25 + 3) - 10^25, X == 3, findall(W, label(X, W), A), A == [three], Y is 10^20, findall(W, label(Y, W), B), B == [huge], sort([3, X, Y, 100000000000000000000], S), length(S, N), N == 2, functor(T, f, X), arg(X, f(a,b,c), Z), Z == c
)).

holds((
    Lo is -9223372036854775807 - 1, A is -Lo, B is abs(Lo), C is Lo // -1, D is Lo - 1,
    format(atom(T), '~w ~w ~w ~w ~w', [Lo, A, B, C, D]), T == '-9223372036854775808 9223372036854775808 9223372036854775808 9223372036854775808 -9223372036854775809'
)).

% Floats.

holds((
    findall(A, (member(E, [1.1*3, 4.35*100, 7/2, 1.0e10, 0.7+0.1, 1/3.0]), X is E,
    format(atom(A), '~w', [X]), atom_number(A, Y), Y =:= X), L),
    L == ['3.3000000000000003', '434.99999999999994', '3.5', '10000000000.0', '0.7999999999999999', '0.3333333333333333']
)).

% Format.

holds((
    format(atom(A), '~4f|~2f|~1f|~2f', [2.5e-7, 1.0e21, 99.96, -1.5e3]), A == '0.0000|1000000000000000000000.00|100.0|-1500.00'
)).

holds((
    format(atom(A), '~w~t~w~t~w~12|!', [id, qty, eu]), A == 'id  qty   eu!',
    format(atom(B), '~w~`.t~d~14|~t~w~6+', [total, 250, ok]), B == 'total......250    ok'
)).

% Unicode.

route('Zürich→Köln→東京').
holds((
    route(R),
    findall(B-A, sub_atom(R, B, 1, A, '→'), L),
    L == [6-7, 11-2], sub_atom(R, _, 2, 0, End), End == '東京', atom_length(R, N), N == 14
)).

% Strings, atoms.

caption("").
caption("né").
caption(señal).
caption(1250).
holds((
    findall(N, (caption(C), string_length(C, N)), L),
    L == [0, 2, 5, 4]
)).

holds((
    findall(W-H, (member(W, [murmur, banana, tutu, '']), atom_concat(H, H, W)), L),
    L == [murmur-mur, tutu-tu, ''-''],
    findall(S, sub_atom(level, N, _, N, S), Mid), Mid == [level, eve, v]
)).

% Sorting.

holds((
    string_concat("team/", "alpha/x", S), sort(["team/b", S, "team/", "team/alpha", "team/alpha/x"], L),
    L == ["team/", "team/alpha", "team/alpha/x", "team/b"], msort([f(x), b, 2, 1.5, "s", 2.0, g(a,b)], M), M == [1.5, 2.0, 2, "s", b, f(x), g(a,b)]
)).

holds((
    findall([M, X, Y], ((true ; true), between(-2, 2, X), between(-2, 2, Y), M is max(X, Y)), L), length(L, N), N == 50, sort(L, S), length(S, K), K == 25, subtract(L, S, Lost), Lost == []
)).

% Exceptions.

spend(Cost, State) :- State = charged, ( Cost > 10 -> throw(over(Cost, State)) ; true ).
holds((
    catch(spend(25, S), over(C, Copy), true), (var(S) -> Seen = unbound ; Seen = S), [Seen, C, Copy] == [unbound, 25, charged]
)).

holds((
    catch(throw(missing(Slot, Slot, Other)), missing(A, B, C), true), A = filled, B == filled, term_variables(t(Slot, Other, C), Vs), length(Vs, N), N == 3
)).

% Dcg.

word(W) --> \+ [stop], [W].
words([W|Ws]) --> word(W), !, words(Ws).
words([]) --> [].
peek(T), [T] --> [T].
holds((
    findall(Ws-P-Rest, phrase((words(Ws), peek(P)), [go, on, stop, now], Rest), L),
    L == [[go,on]-stop-[stop,now]]
)).

sign(neg) --> [minus], !.
sign(pos) --> [].
holds((
    findall(S, phrase(sign(S), [minus, 4], [minus, 4]), A), A == [],
    findall(S-R, phrase(sign(S), [minus, 4], R), B), B == [neg-[4]]
)).
