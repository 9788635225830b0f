% Arithmetic as relations.

% What succ/2 hands over: anything but small integers.
'$succ'(Before, After) :-
    (   integer(Before), Before >= 0
    ->  Next is Before+1, ( var(After) -> true ; must_be_natural(After) ), After = Next
    ;   var(Before) -> must_be_natural(After), After > 0, Before is After-1
    ;   must_be_natural(Before)
    ).

must_be_natural(Term) :-
    must_be(integer, Term),
    (   Term >= 0 -> true ; domain_error(not_less_than_zero, Term) ).

% plus(?A, ?B, ?Sum): Sum is A + B, given any two.
plus(A, B, Sum) :-
    (   integer(A), integer(B), ( var(Sum) ; integer(Sum) ) -> Sum is A+B
    ;   integer(A), var(B), integer(Sum) -> B is Sum-A
    ;   var(A), integer(B), integer(Sum) -> A is Sum-B
    ;   member(Term, [A, B, Sum]), nonvar(Term), \+ integer(Term) -> type_error(integer, Term)
    ;   instantiation_error(_)
    ).

% abs(+Number, -Absolute): Absolute is abs(Number).
abs(Number, Absolute) :- Absolute is abs(Number).

% truncate(+Number, -Integer): Integer is truncate(Number).
truncate(Number, Integer) :- Integer is truncate(Number).

% divmod(+Dividend, +Divisor, -Quotient, -Remainder): div and mod at once.
divmod(Dividend, Divisor, Quotient, Remainder) :-
    must_be(integer, Dividend),
    must_be(integer, Divisor),
    Quotient is Dividend div Divisor,
    Remainder is Dividend mod Divisor.

% nth_integer_root_and_remainder(+N, +Integer, -Root, -Remainder): Integer is Root^N + Remainder.
nth_integer_root_and_remainder(N, Integer, Root, Remainder) :-
    must_be(positive_integer, N),
    must_be(integer, Integer),
    (   Integer =:= 0 -> Found = 0
    ;   Integer < 0, N mod 2 =:= 0 -> throw(error(evaluation_error(undefined), _))
    ;   Size is abs(Integer), Above is 1 << (msb(Size)//N + 1), newton_root(Above, N, Size, Positive),
        Found is sign(Integer)*Positive
    ),
    Root = Found,
    Remainder is Integer-Found^N.

newton_root(Guess, N, Integer, Root) :-
    Better is ((N-1)*Guess + Integer//Guess^(N-1)) // N,
    (   Better < Guess -> newton_root(Better, N, Integer, Root) ; Root = Guess ).

% rational(@Term, -Numerator, -Denominator): Term is an integer or a fraction.
rational(Term, Numerator, Denominator) :-
    rational(Term),
    Numerator is numerator(Term),
    Denominator is denominator(Term).

% float_class(+Float, -Class): Class is nan, infinite, zero, subnormal or normal.
float_class(Float, Class) :-
    must_be(float, Float),
    (   Float =\= Float -> Class = nan
    ;   abs(Float) =:= inf -> Class = infinite
    ;   Float =:= 0 -> Class = zero
    ;   abs(Float) < 2.2250738585072014e-308 -> Class = subnormal
    ;   Class = normal
    ).

% float_parts(?Float, ?Mantissa, ?Base, ?Exponent): Float is Mantissa * 2^Exponent.
float_parts(Float, Mantissa, 2, Exponent) :-
    (   var(Float) -> Float is float(Mantissa*2.0**Exponent)
    ;   must_be(float, Float), Float =:= 0 -> Mantissa = Float, Exponent = 0
    ;   Exact is rational(Float),
        Exponent is msb(abs(numerator(Exact))) - msb(denominator(Exact)) + 1,
        Mantissa is float(Exact * 1r2^Exponent)
    ).

% bounded_number(?Low, ?High, +Number): Number lies strictly between the bounds, which may be found.
bounded_number(Low, High, Number) :-
    must_be(number, Number),
    (   nonvar(Low), nonvar(High) -> Low < Number, Number < High
    ;   float(Number) -> abs(Number) < inf, Low is nexttoward(Number, -inf), High is nexttoward(Number, inf)
    ;   Low is Number-1, High is Number+1
    ).
