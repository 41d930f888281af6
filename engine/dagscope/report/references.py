"""The literature that a methods paragraph may cite, by how it is cited in the text."""

_WORKS = {
    "Anderson & Rubin 1949":
        "Anderson, T. W. & Rubin, H. (1949). Estimation of the parameters of a single equation in "
        "a complete system of stochastic equations. The Annals of Mathematical Statistics 20, "
        "46–63.",
    "Andrews et al. 2023":
        "Andrews, B., Ramsey, J., Sanchez-Romero, R., Camchong, J. & Kummerfeld, E. (2023). Fast "
        "scalable and accurate discovery of DAGs using the best order score search and grow-shrink "
        "trees. Advances in Neural Information Processing Systems 36, 63945–63956.",
    "Angrist et al. 1996":
        "Angrist, J. D., Imbens, G. W. & Rubin, D. B. (1996). Identification of causal effects "
        "using instrumental variables. Journal of the American Statistical Association 91, "
        "444–455.",
    "Balke & Pearl 1997":
        "Balke, A. & Pearl, J. (1997). Bounds on treatment effects from studies with imperfect "
        "compliance. Journal of the American Statistical Association 92, 1171–1176.",
    "Bollen 1990":
        "Bollen, K. A. (1990). Outlier screening and a distribution-free test for vanishing "
        "tetrads. Sociological Methods & Research 19, 80–92.",
    "Bollen & Ting 1993":
        "Bollen, K. A. & Ting, K. (1993). Confirmatory tetrad analysis. Sociological Methodology "
        "23, 147–175.",
    "Bonet 2001":
        "Bonet, B. (2001). Instrumentality tests revisited. Conference on Uncertainty in "
        "Artificial Intelligence, 48–55.",
    "Brito & Pearl 2002":
        "Brito, C. & Pearl, J. (2002). Generalized instrumental variables. Conference on "
        "Uncertainty in Artificial Intelligence, 85–93.",
    "Chaves et al. 2014":
        "Chaves, R., Luft, L., Maciel, T. O., Gross, D., Janzing, D. & Schölkopf, B. (2014). "
        "Inferring latent structures via information inequalities. Conference on Uncertainty in "
        "Artificial Intelligence.",
    "Cinelli & Hazlett 2020":
        "Cinelli, C. & Hazlett, C. (2020). Making sense of sensitivity: extending omitted variable "
        "bias. Journal of the Royal Statistical Society, Series B 82, 39–67.",
    "Claassen et al. 2013":
        "Claassen, T., Mooij, J. M. & Heskes, T. (2013). Learning sparse causal models is not "
        "NP-hard. Conference on Uncertainty in Artificial Intelligence, 172–181.",
    "Clauser et al. 1969":
        "Clauser, J. F., Horne, M. A., Shimony, A. & Holt, R. A. (1969). Proposed experiment to "
        "test local hidden-variable theories. Physical Review Letters 23, 880–884.",
    "Colombo & Maathuis 2014":
        "Colombo, D. & Maathuis, M. H. (2014). Order-independent constraint-based causal structure "
        "learning. Journal of Machine Learning Research 15, 3921–3962.",
    "Colombo et al. 2012":
        "Colombo, D., Maathuis, M. H., Kalisch, M. & Richardson, T. S. (2012). Learning "
        "high-dimensional directed acyclic graphs with latent and selection variables. The Annals "
        "of Statistics 40, 294–321.",
    "Correa et al. 2018":
        "Correa, J. D., Tian, J. & Bareinboim, E. (2018). Generalized adjustment under confounding "
        "and selection biases. Proceedings of the AAAI Conference on Artificial Intelligence 32.",
    "Evans 2012":
        "Evans, R. J. (2012). Graphical methods for inequality constraints in marginalized DAGs. "
        "IEEE International Workshop on Machine Learning for Signal Processing, 1–6.",
    "Henckel et al. 2022":
        "Henckel, L., Perković, E. & Maathuis, M. H. (2022). Graphical criteria for efficient "
        "total effect estimation via adjustment in causal linear models. Journal of the Royal "
        "Statistical Society, Series B 84, 579–599.",
    "Holm 1979":
        "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian "
        "Journal of Statistics 6, 65–70.",
    "Kela et al. 2020":
        "Kela, A., von Prillwitz, K., Åberg, J., Chaves, R. & Gross, D. (2020). Semidefinite tests "
        "for latent causal structures. IEEE Transactions on Information Theory 66.",
    "Manski 1990":
        "Manski, C. F. (1990). Nonparametric bounds on treatment effects. The American Economic "
        "Review 80, 319–323.",
    "Meek 1995":
        "Meek, C. (1995). Causal inference and causal explanation with background knowledge. "
        "Conference on Uncertainty in Artificial Intelligence, 403–410.",
    "Newey & Powell 2003":
        "Newey, W. K. & Powell, J. L. (2003). Instrumental variable estimation of nonparametric "
        "models. Econometrica 71, 1565–1578.",
    "Ogarrio et al. 2016":
        "Ogarrio, J. M., Spirtes, P. & Ramsey, J. (2016). A hybrid causal search algorithm for "
        "latent variable models. Conference on Probabilistic Graphical Models, 368–379.",
    "Pearl 1995":
        "Pearl, J. (1995). On the testability of causal models with latent and instrumental "
        "variables. Conference on Uncertainty in Artificial Intelligence, 435–443.",
    "Pearl 2009":
        "Pearl, J. (2009). Causality: Models, Reasoning, and Inference. Second edition, Cambridge "
        "University Press.",
    "Perković et al. 2018":
        "Perković, E., Textor, J., Kalisch, M. & Maathuis, M. H. (2018). Complete graphical "
        "characterization and construction of adjustment sets in Markov equivalence classes of "
        "ancestral graphs. Journal of Machine Learning Research 18(220), 1–62.",
    "Richardson & Spirtes 2002":
        "Richardson, T. & Spirtes, P. (2002). Ancestral graph Markov models. The Annals of "
        "Statistics 30, 962–1030.",
    "Robins et al. 1994":
        "Robins, J. M., Rotnitzky, A. & Zhao, L. P. (1994). Estimation of regression coefficients "
        "when some regressors are not always observed. Journal of the American Statistical "
        "Association 89, 846–866.",
    "Runge 2021":
        "Runge, J. (2021). Necessary and sufficient graphical conditions for optimal adjustment "
        "sets in causal graphical models with hidden variables. Advances in Neural Information "
        "Processing Systems 34.",
    "Shpitser & Pearl 2006":
        "Shpitser, I. & Pearl, J. (2006). Identification of joint interventional distributions in "
        "recursive semi-Markovian causal models. Proceedings of the 21st National Conference on "
        "Artificial Intelligence, 1219–1226.",
    "Spirtes et al. 2000":
        "Spirtes, P., Glymour, C. & Scheines, R. (2000). Causation, Prediction, and Search. Second "
        "edition, MIT Press.",
    "Strobl et al. 2019":
        "Strobl, E. V., Zhang, K. & Visweswaran, S. (2019). Approximate kernel-based conditional "
        "independence tests for fast non-parametric causal discovery. Journal of Causal Inference "
        "7, 20180017.",
    "Sullivant et al. 2010":
        "Sullivant, S., Talaska, K. & Draisma, J. (2010). Trek separation for Gaussian graphical "
        "models. The Annals of Statistics 38, 1665–1685.",
    "Tian & Pearl 2002":
        "Tian, J. & Pearl, J. (2002). On the testable implications of causal models with hidden "
        "variables. Conference on Uncertainty in Artificial Intelligence.",
    "van der Zander et al. 2015":
        "van der Zander, B., Textor, J. & Liśkiewicz, M. (2015). Efficiently finding conditional "
        "instruments for causal inference. International Joint Conference on Artificial "
        "Intelligence, 3243–3249.",
    "van der Zander et al. 2019":
        "van der Zander, B., Liśkiewicz, M. & Textor, J. (2019). Separators and adjustment sets in "
        "causal graphs: complete criteria and an algorithmic framework. Artificial Intelligence "
        "270, 1–40.",
    "Wang & Tchetgen Tchetgen 2018":
        "Wang, L. & Tchetgen Tchetgen, E. (2018). Bounded, efficient and multiply robust "
        "estimation of average treatment effects using instrumental variables. Journal of the "
        "Royal Statistical Society, Series B 80, 531–550.",
    "Wishart 1928":
        "Wishart, J. (1928). Sampling errors in the theory of two factors. British Journal of "
        "Psychology 19, 180–187.",
    "Zhang 2008":
        "Zhang, J. (2008). On the completeness of orientation rules for causal discovery in the "
        "presence of latent confounders and selection bias. Artificial Intelligence 172, "
        "1873–1896.",
}  # fmt: skip


def cited_in(text: str) -> list[str]:
    """Return the reference of each work that `text` cites in parentheses, in alphabetical order."""
    return [work for key, work in _WORKS.items() if f"({key}" in text or f"; {key}" in text]
