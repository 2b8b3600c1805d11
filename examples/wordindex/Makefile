# A release build, with debug information. make CXX='g++ --coverage' builds it for gcov, and CXX='g++ -pg' for gprof.
CXXFLAGS ?= -O2 -g

wordindex: $(patsubst %.cpp,%.o,$(wildcard src/*.cpp))
	$(CXX) $(CXXFLAGS) $^ -o $@

%.o: %.cpp $(wildcard src/*.hpp)
	$(CXX) -std=c++17 $(CXXFLAGS) -c $< -o $@
