#pragma once

#include <span>

namespace bnnopt {

/// One image's loss, from its logits as [exits, classes], with the gradient in the same layout.
///
/// It is the sum over the exits of the cross-entropy and of the mean squared error between that
/// exit's logits and the mean of all exits' (DAC'23). That mean is a constant for the gradient.
double classification_loss(std::span<const float> logits, int classes, int label,
                           std::span<float> gradient);

}  // namespace bnnopt
