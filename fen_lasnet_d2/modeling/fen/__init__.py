"""FEN: R-FCN with an enhanced RPN, hyper features and adaptively weighted pooling."""
