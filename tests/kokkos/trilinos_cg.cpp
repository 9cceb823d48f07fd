// Solves a 1D Laplace problem with Tpetra and Belos: Kokkos code that knows nothing of perfscope.
#include <BelosPseudoBlockCGSolMgr.hpp>
#include <BelosTpetraAdapter.hpp>
#include <Tpetra_Core.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <cstdio>

int main(int argc, char** argv) {
  using Teuchos::rcp;
  using Vectors = Tpetra::MultiVector<>;
  using Operator = Tpetra::Operator<>;
  const Tpetra::ScopeGuard guard(&argc, &argv);

  constexpr int size = 200;
  const auto map = rcp(new Tpetra::Map<>(size, 0, Tpetra::getDefaultComm()));
  const auto matrix = rcp(new Tpetra::CrsMatrix<>(map, 3));
  for (Tpetra::Map<>::global_ordinal_type row = 0; row < size; ++row) {
    for (auto column = row - 1; column <= row + 1; ++column) {
      if (column < 0 || column == size) continue;
      matrix->insertGlobalValues(row, Teuchos::tuple(column),
                                 Teuchos::tuple(column == row ? 2.0 : -1.0));
    }
  }
  matrix->fillComplete();

  const auto solution = rcp(new Vectors(map, 1));
  const auto right_side = rcp(new Vectors(map, 1));
  right_side->putScalar(1);
  const auto problem =
      rcp(new Belos::LinearProblem<double, Vectors, Operator>(matrix, solution, right_side));
  problem->setProblem();
  Belos::PseudoBlockCGSolMgr<double, Vectors, Operator> solver(problem, Teuchos::parameterList());
  const bool converged = solver.solve() == Belos::Converged;
  std::printf("%d iterations\n", solver.getNumIters());
  return converged ? 0 : 1;
}
