add_gtest(findings_tests findings rules_test.cpp ranking_test.cpp ranks_test.cpp what_if_test.cpp)
