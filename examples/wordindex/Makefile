# make CXXFLAGS='-O2 --coverage' builds it for gcov, and CXXFLAGS='-O2 -pg' for gprof.
CXXFLAGS ?= -O2 -g

wordindex: $(patsubst %.cpp,%.o,$(wildcard src/*.cpp))
	$(CXX) $(CXXFLAGS) $^ -o $@

%.o: %.cpp $(wildcard src/*.hpp)
	$(CXX) -std=c++17 $(CXXFLAGS) -c $< -o $@
