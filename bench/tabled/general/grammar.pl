% A left-recursive grammar of sums and products.

:- table sum//1, product//1.

main :- findall(T, (between(1, 500, N), member(T, [N, *, 2, +])), Tokens, [1]), phrase(sum(V), Tokens), write(V), nl.

sum(V) --> sum(A), [+], product(B), { V is A + B }.
sum(V) --> product(V).

product(V) --> product(A), [*], [B], { V is A * B }.
product(V) --> [V], { integer(V) }.
