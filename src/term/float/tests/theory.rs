//! The evaluator against Z3's theory of floats, which the product does not use.

use super::{Case, effort};
use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::term::Terms;
use crate::term::evaluate::tests::solve;
use crate::term::float::{FloatOp, apply};
use crate::term::smtlib::Script;
use fastrand::Rng;

/// Holds any float times any power of two up to `FARTHEST_SCALE`, and any integer of a case, exactly.
const ROOMY: &str = "(_ to_fp 20 150)";
const FARTHEST_SCALE: i128 = 1 << 16;

fn vector(bits: &Bits) -> String {
    format!("(_ bv{bits} {})", bits.width())
}

fn sizes(format: FloatFormat) -> String {
    format!("{} {}", format.exponent_bits(), format.fraction_bits() + 1)
}

fn float(format: FloatFormat, bits: &Bits) -> String {
    format!("((_ to_fp {}) {})", sizes(format), vector(bits))
}

/// That `result` is what the operation gives.
fn claim(&Case { op, format, width, .. }: &Case, inputs: &[Bits], result: &Bits) -> String {
    let mode = || ["RTZ", "RNE", "RTP", "RTN", "RNA", "RNA"][inputs[0].to_u64().unwrap() as usize];
    let (x, convert) = (|at: usize| float(format, &inputs[at]), format!("(_ to_fp {})", sizes(format)));
    let rounded = |head: &str| format!("({head} {} {})", mode(), (1..inputs.len()).map(x).collect::<String>());
    let value = match op {
        FloatOp::Add => rounded("fp.add"),
        FloatOp::Mul => rounded("fp.mul"),
        FloatOp::Div => rounded("fp.div"),
        FloatOp::Fma => rounded("fp.fma"),
        FloatOp::Sqrt => rounded("fp.sqrt"),
        FloatOp::Round => rounded("fp.roundToIntegral"),
        FloatOp::Convert(from) => format!("({convert} {} {})", mode(), float(from, &inputs[1])),
        FloatOp::FromSigned => format!("({convert} {} {})", mode(), vector(&inputs[1])),
        FloatOp::FromUnsigned => format!("((_ to_fp_unsigned {}) {} {})", sizes(format), mode(), vector(&inputs[1])),
        // The theory's remainder is that of the nearest quotient.
        FloatOp::Rem => format!(
            "(let ((r (fp.rem (fp.abs {0}) {1}))) (let ((m (fp.abs (ite (fp.isNegative r) (fp.add RNE r (fp.abs {1})) r)))) \
             (ite (fp.isNegative {0}) (fp.neg m) m)))",
            x(0),
            x(1)
        ),
        FloatOp::Scale => {
            let far = if inputs[2].is_negative() { -FARTHEST_SCALE } else { FARTHEST_SCALE };
            let exponent = inputs[2].to_i128().unwrap_or(far).clamp(-FARTHEST_SCALE, FARTHEST_SCALE);
            let power = format!("(fp #b0 (_ bv{} 20) (_ bv0 149))", exponent + (1 << 19) - 1);
            format!("({convert} {} (fp.mul RNE ({ROOMY} RNE {}) {power}))", mode(), x(1))
        }
        FloatOp::ToSigned | FloatOp::ToUnsigned => {
            let (head, back, least) = match op {
                FloatOp::ToSigned => ("fp.to_sbv", ROOMY.into(), Bits::signed_min(width)),
                _ => ("fp.to_ubv", ROOMY.replace("to_fp", "to_fp_unsigned"), Bits::zero(width)),
            };
            let [least, most, zero, result] = [&least, &least.not(), &Bits::zero(width), result].map(vector);
            return format!(
                "(let ((x ({ROOMY} RNE {}))) (= {result} (ite (fp.isNaN x) {zero} (ite (fp.leq x ({back} RNE {least})) {least} \
                 (ite (fp.geq x ({back} RNE {most})) {most} ((_ {head} {width}) RTZ x))))))",
                x(0)
            );
        }
        // The theory has only one NaN, so this shows no more than that the result is one.
        FloatOp::WithNan => x(0),
    };
    format!("(= {} {value})", float(format, result))
}

#[test]
fn each_operation_has_the_value_that_z3_gives_it() {
    let (mut random, any_term) = (Rng::with_seed(4), Terms::default().bool(true));
    for case in Case::all() {
        let samples: Vec<_> = (0..20 * effort()).map(|_| case.inputs(&mut random)).collect();
        let evaluate = |inputs: &[Bits]| apply(case.op, case.format, case.width, &inputs.iter().collect::<Vec<_>>());
        let claims: Vec<_> = samples.iter().map(|inputs| claim(&case, inputs, &evaluate(inputs))).collect();
        let named = |(at, claim)| format!("(declare-const c{at} Bool)\n(assert (= c{at} {claim}))\n");
        let script = Script {
            text: claims.iter().enumerate().map(named).collect(),
            logic: "QF_FPBV",
            leaves: (0..claims.len()).map(|at| (any_term, format!("c{at}"), 1)).collect(),
        };
        for (claim, holds) in claims.iter().zip(solve(&script)) {
            assert!(holds.is_one(), "{:?}: {claim}", case.op);
        }
    }
}
