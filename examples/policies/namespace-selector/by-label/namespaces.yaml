apiVersion: v1
kind: Namespace
metadata:
  name: test1
  labels: {name: test1, all: namespaces}
---
apiVersion: v1
kind: Namespace
metadata:
  name: test2
  labels: {name: test2, all: namespaces}
---
apiVersion: v1
kind: Namespace
metadata:
  name: test3
  labels: {name: test3, all: namespaces}
---
apiVersion: v1
kind: Namespace
metadata:
  name: test4
  labels: {name: test4, all: namespaces}
---
apiVersion: v1
kind: Namespace
metadata:
  name: test5
  labels: {name: test5, all: namespaces}
