% Where a cell's facts came from. The host knows, and is asked.

% fact_source(+Fact, ?Source): Source holds the stored fact Fact.
fact_source(Fact, Source) :- fact_source(Fact, Source, _, _).

% fact_source(+Fact, ?Source, ?Author, ?Time): Author added Fact under Source at Time, in seconds since 1970.
fact_source(Fact, Source, Author, Time) :-
    '$fact_holders'(Fact, Holders),
    member(source(Source, Author, Time, _), Holders).

% fact_expiry(+Fact, ?Time): every source lets Fact go, and the last does so at Time.
fact_expiry(Fact, Time) :-
    '$fact_holders'(Fact, Holders),
    findall(End, member(source(_, _, _, End), Holders), Ends),
    \+ memberchk(never, Ends),
    max_list(Ends, Time).

% '$fact_holders'(+Fact, -Holders): each different stored fact that matches, with those that hold it.
'$fact_holders'(Fact, Holders) :-
    must_be(callable, Fact),
    distinct(Fact, clause(Fact, true)),
    '$ask'(holders(Fact), Holders).
