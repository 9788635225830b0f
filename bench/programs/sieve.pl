% Primes, by filtering lists.

main :- forall(between(2, 40, _), run(_)), run(R), write(R), nl.

run(Count) :- range(2, 6000, Numbers), sieve(Numbers, Primes), length(Primes, Count).

sieve([], []).
sieve([P|Ns], [P|Ps]) :- strike(Ns, P, Left), sieve(Left, Ps).

strike([], _, []).
strike([N|Ns], P, Left) :- ( N mod P =:= 0 -> Left = Rest ; Left = [N|Rest] ), strike(Ns, P, Rest).

range(Low, High, []) :- Low > High, !.
range(Low, High, [Low|Ns]) :- Next is Low + 1, range(Next, High, Ns).
