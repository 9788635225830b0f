% Grammar rules and their libraries.

:- use_module(library(dcg/basics)).
:- use_module(library(dcg/high_order)).
greeting(Name) --> "hello", blanks, string_without("!", Codes), "!", { atom_codes(Name, Codes) }.
peek(X), [X] --> [X].
sign(minus) --> "-", !.
sign(plus) --> [].

det(phrase(greeting(N), `hello  you!`), N, you).
det(phrase((peek(X), remainder(R)), [a, b]), [X,R], [a,[a,b]]).
det(phrase(sign(S), `-`, R), [S,R], [minus,[]]).
gives(phrase(( [a] ; [b], \+ [c] ), L), L, [[a]]).
gives(phrase(string(S), `ab`, R), [S,R], [[[],[97,98]],[[97],[98]],[[97,98],[]]]).
det(phrase((blanks, nonblanks(W), whites, eol), ` \n ab \t\n`), W, [97,98]).
det(phrase(blanks_to_nl, `  \nx`, R), R, [120]).
fails(phrase(blanks_to_nl, `  x`, _)).
det(phrase(digits(D), `12a`, R), [D,R], [[49,50],[97]]).
det(phrase(integer(I), `-12a`, R), [I,R], [-12,[97]]).
det(phrase(integer(I), `+7`), I, 7).
fails(phrase(integer(_), `a`, _)).
det(phrase(integer(-12), L), L, [45,49,50]).
det(phrase(number(N), `1.5e3x`, R), [N,R], [1500.0,[120]]).
det(phrase(number(N), `1.x`, R), [N,R], [1,[46,120]]).
det(phrase(number(N), `-2E-2`), N, -0.02).
det(phrase(float(F), `2.5`), F, 2.5).
det(phrase(xinteger(N), `fF`), N, 255).
det(phrase(xinteger(255), L), L, [102,102]).
det(phrase(alpha_to_lower(C), `A`), C, 97).
det(phrase(prolog_var_name(N), `_Ab1 `, R), [N,R], ['_Ab1',[32]]).
det(phrase(atom(abc), L), L, [97,98,99]).
gives(phrase(sequence(digit, L), `12`, R), [L,R], [[[49,50],[]],[[49],[50]],[[],[49,50]]]).
det(phrase(sequence(integer, `,`, L), `1,22`), L, [1,22]).
det(phrase(sequence(integer, `,`, L), ``), L, []).
fails(phrase(sequence(integer, `,`, _), `1,`, _)).
det(phrase(sequence(integer, `,`, [1, 2]), L), L, [49,44,50]).
det(phrase(sequence(`[`, integer, `,`, `]`, L), `[1,2]`), L, [1,2]).
det(phrase(optional(integer(N), { N = 0 }), `x`, R), [N,R], [0,[120]]).
det(phrase(foreach(member(X, [1, 2]), integer(X), `,`), L), L, [49,44,50]).
