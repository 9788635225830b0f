% Memoised recursion a hundred thousand calls deep.

:- table fib/2.

main :- fib(100000, F), write(F), nl.

fib(0, 0).
fib(1, 1).
fib(N, F) :- N > 1, A is N - 1, B is N - 2, fib(A, FA), fib(B, FB), F is (FA + FB) mod 1000000007.
