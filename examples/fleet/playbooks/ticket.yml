# Writes a ticket for each violating cluster, with that cluster's own messages, such as which certificate is expiring.
# A real playbook would hand the same text to a ticket system.
- name: Open a ticket for each violating cluster
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    folder: "{{ ticket_folder | default('/tmp/tickets') }}"
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Make the folder for tickets
      ansible.builtin.file:
        path: "{{ folder }}"
        state: directory
        mode: "0755"

    - name: Write the tickets
      ansible.builtin.copy:
        dest: "{{ folder }}/{{ policy_name }}-{{ item }}.txt"
        mode: "0644"
        content: |
          Policy:  {{ policy_namespace }}/{{ policy_name }}
          Sets:    {{ policy_sets | join(', ') or 'none' }}
          Hub:     {{ hub_cluster }}
          Cluster: {{ item }}
          {% for detail in policy_violations[item].details | default([]) if detail.compliant | default('') == 'NonCompliant' %}
          Since {{ detail.history[0].lastTimestamp }}: {{ detail.history[0].message }}
          {% else %}
          The job had no room for this cluster's messages. See its replica on the hub.
          {% endfor %}
      loop: "{{ target_clusters }}"
