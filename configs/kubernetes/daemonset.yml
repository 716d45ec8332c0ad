# Measures each labelled node every three hours, for node_exporter's textfile collector.
#   1. Unpack the tarball on each node, so that it has /opt/cubeprobe/bin/cubeprobe.
#   2. Start node_exporter with --collector.textfile.directory set to the second folder below.
#   3. kubectl label node NODE cubeprobe=on && kubectl apply -f daemonset.yml
# For some seconds a sweep takes every CPU and all the memory bandwidth. If pods were running,
# cubeprobe_result_busy is 1, and the hardware may do better.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cubeprobe
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: cubeprobe
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cubeprobe
    spec:
      nodeSelector:
        cubeprobe: "on"
      automountServiceAccountToken: false
      containers:
        - name: cubeprobe
          image: debian:12-slim
          command: [/bin/sh, -c]
          args:
            - |
              trap exit TERM
              while :; do
                /opt/cubeprobe/bin/cubeprobe sweep --config fleet --host "$NODE_NAME" \
                  --output /textfile/cubeprobe.prom
                sleep 10800 & wait
              done
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          # No limits: a CPU quota would be what is measured, and a memory limit shrinks the arrays.
          resources:
            requests:
              cpu: 100m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: program
              mountPath: /opt/cubeprobe
              readOnly: true
            - name: textfile
              mountPath: /textfile
      volumes:
        - name: program
          hostPath:
            path: /opt/cubeprobe
            type: Directory
        # It must be root's, since the container has no capability to write into another's.
        - name: textfile
          hostPath:
            path: /var/lib/prometheus/node-exporter
            type: DirectoryOrCreate
