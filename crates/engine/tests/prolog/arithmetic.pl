% Evaluation, comparison and the arithmetic relations.

det(X is 7/2, X, 3.5).
det(X is 4/2, X, 2).
det(X is -7//2, X, -3).
det(X is -7 mod 2, X, 1).
det(X is 7 mod -2, X, -1).
det(X is -7 rem 2, X, -1).
det(X is -7 div 2, X, -4).
det(X is 7 div -2, X, -4).
throws(X is 1/0, evaluation_error(zero_divisor)).
throws(X is 1/0.0, evaluation_error(zero_divisor)).
throws(X is 0/0.0, evaluation_error(undefined)).
throws(X is 1//0, evaluation_error(zero_divisor)).
throws(X is 1 mod 0, evaluation_error(zero_divisor)).
throws(X is 1.0//2, type_error(integer,1.0)).
throws(X is 1r2 mod 2, type_error(integer,1r2)).
det(X is 1r2+1r3, X, 5r6).
det(X is 1r2*2, X, 1).
det(X is 1r2/2, X, 1r4).
det(X is 2 rdiv 4, X, 1r2).
throws(X is 1.0 rdiv 2, type_error(rational,1.0)).
det(X is 1r2+0.5, X, 1.0).
det(X is 1152921504606846975+1, X, 1152921504606846976).
det(X is -1152921504606846976-1, X, -1152921504606846977).
det(X is 9223372036854775807+1, X, 9223372036854775808).
det(X is -9223372036854775808// -1, X, 9223372036854775808).
det(X is -9223372036854775808 mod -1, X, 0).
det(X is abs(-9223372036854775808), X, 9223372036854775808).
det(X is 4294967296*4294967296, X, 18446744073709551616).
det(X is 10**20/10**18, X, 100).
det(X is 10**20/3, X, 3.333333333333333e+19).
det(X is -(10**20) div 3, X, -33333333333333333334).
det(X is 10**20 div -3, X, -33333333333333333334).
det(X is 10**20 mod -3, X, -2).
det(X is -(10**20) rem 3, X, -1).
det(X is 2**100, X, 1267650600228229401496703205376).
det(X is 2** -1, X, 0.5).
det(X is 2^ -1, X, 0.5).
det(X is -1^ -3, X, -1).
det(X is 0^0, X, 1).
throws(X is 0^ -1, evaluation_error(zero_divisor)).
det(X is 0.0**0, X, 1).
det(X is 2**0.5, X, 1.4142135623730951).
det(X is 2**3.0, X, 8.0).
throws(X is -8**0.5, evaluation_error(undefined)).
det(X is 8**1r3, X, 2).
det(X is -8**1r3, X, -2).
det(X is 2**1r2, X, 1.4142135623730951).
det(X is 1r2** -2, X, 4).
det(X is 1**(2**70), X, 1).
det(X is max(1, 1.0), X, 1.0).
det(X is min(1, 1.0), X, 1.0).
det(X is max(2, 1.0), X, 2).
det(X is min(0.0, -0.0), X, -0.0).
det(X is max(nan, 1), X, 1.5NaN).
det(X is maxr(1, 1.0), X, 1).
det(X is maxr(nan, 1), X, 1).
det(X is cmpr(9007199254740993, 9007199254740992.0), X, 1).
det(X is sign(-2r3), X, -1).
det(X is sign(-2.5), X, -1.0).
det(X is copysign(2, -0.0), X, -2).
det(X is 1<<70, X, 1180591620717411303424).
det(X is 1<< -1, X, 0).
det(X is -1>>100, X, -1).
det(X is (1<<70)>>68, X, 4).
det(X is -5>>1, X, -3).
det(X is 5/\ -2, X, 4).
det(X is (1<<70)\/1, X, 1180591620717411303425).
det(X is 5 xor 3, X, 6).
det(X is \ 5, X, -6).
det(X is \ (1<<70), X, -1180591620717411303425).
det(X is msb(1000), X, 9).
throws(X is msb(0), domain_error(not_less_than_one,0)).
det(X is lsb(12), X, 2).
det(X is popcount(255), X, 8).
det(X is getbit(5, 2), X, 1).
det(X is gcd(-4, 6), X, 2).
det(X is gcd(0, 0), X, 0).
det(X is lcm(4, 6), X, 12).
det(X is powm(2, 100, 7), X, 2).
det(X is integer(2.5), X, 3).
det(X is round(-2.5), X, -3).
det(X is round(-5r2), X, -3).
det(X is truncate(1.0e20), X, 100000000000000000000).
det(X is floor(-0.5), X, -1).
det(X is ceiling(1r3), X, 1).
det(X is integer(inf), X, 1.0Inf).
det(X is float(1r3), X, 0.3333333333333333).
throws(X is float(10**400), evaluation_error(float_overflow)).
det(X is float_integer_part(-2.5), X, -2.0).
det(X is float_fractional_part(-2.5), X, -0.5).
det(X is rational(0.25), X, 1r4).
det(X is rationalize(0.1), X, 1r10).
det(X is numerator(2r4), X, 1).
det(X is denominator(3), X, 1).
det(X is sqrt(4), X, 2.0).
throws(X is sqrt(-1), evaluation_error(undefined)).
throws(X is log(0), evaluation_error(float_overflow)).
throws(X is log(-1), evaluation_error(undefined)).
det(X is log10(1000), X, 3.0).
throws(X is exp(1000), evaluation_error(float_overflow)).
det(X is atan2(1, 1), X, 0.7853981633974483).
throws(X is acos(2), evaluation_error(undefined)).
det(X is erf(0), X, 0.0).
det(X is nexttoward(1, 2), X, 1.0000000000000002).
throws(X is 1.0e308*10, evaluation_error(float_overflow)).
det(X is inf, X, 1.0Inf).
throws(X is inf-inf, evaluation_error(undefined)).
det(X is -inf, X, -1.0Inf).
det(X is e, X, 2.718281828459045).
det(X is epsilon, X, 2.220446049250313e-16).
det(X is "a", X, 97).
det(X is [0'a], X, 97).
throws(X is foo, type_error(evaluable,foo/0)).
throws(X is foo(1), type_error(evaluable,foo/1)).
throws(X is _+1, instantiation_error).
throws(X is [], type_error(evaluable,[])).
throws(X is random(0), domain_error(not_less_than_one,0)).

holds((1 =:= 1.0, 1r2 < 0.6, 10**400 > 1.0e308, 1 < inf)).
fails(9007199254740993 > 9007199254740992.0).
fails(nan =:= nan).
holds(nan =\= nan).
throws(a < 1, type_error(evaluable,a/0)).
gives(between(1, 3, X), X, [1,2,3]).
gives(limit(3, between(1, inf, X)), X, [1,2,3]).
holds(between(1, 3, 3)).
fails(between(3, 1, _)).
throws(between(1, a, _), type_error(integer,a)).
gives(between(9223372036854775807, 9223372036854775808, X), X, [9223372036854775807,9223372036854775808]).
det((succ(3, X), succ(Y, 3)), [X,Y], [4,2]).
fails(succ(_, 0)).
throws(succ(-1, _), domain_error(not_less_than_zero,-1)).
throws(succ(a, _), type_error(integer,a)).
throws(succ(_, _), instantiation_error).
det((plus(1, 2, A), plus(1, B, 5), plus(C, 1, 5)), [A,B,C], [3,4,4]).
throws(plus(_, _, 1), instantiation_error).
det(divmod(-7, 2, Q, R), [Q,R], [-4,1]).
det((nth_integer_root_and_remainder(2, 99, A, B), nth_integer_root_and_remainder(3, -9, C, D)),
    [A,B,C,D], [9,18,-2,-1]).
det(rational(3r4, N, D), [N,D], [3,4]).
det((float_class(1.0e-310, A), float_class(0.0, B), float_class(1.5, C)),
    [A,B,C], [subnormal,zero,normal]).
holds((current_arithmetic_function(sin(_)), \+ current_arithmetic_function(sin(_, _)))).
det(float_parts(12.0, M, B, E), [M,B,E], [0.75,2,4]).
det(float_parts(-0.375, M, _, E), [M,E], [-0.75,-1]).
det(bounded_number(L, H, 3), [L,H], [2,4]).
det(bounded_number(L, H, 1.0), [L,H], [0.9999999999999999,1.0000000000000002]).
