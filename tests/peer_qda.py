"""What scikit-learn's QDA divides its sums of squares by: n - 1 in old versions, and later n."""

from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

_VARIANCE = QuadraticDiscriminantAnalysis().fit([[-1], [1]] * 2, [0, 0, 1, 1]).scalings_[0][0]
QDA_ESTIMATOR = {1: "ml", 2: "unbiased"}[round(_VARIANCE)]
